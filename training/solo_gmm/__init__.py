"""The recipe for the solo-gmm method's shipped mixtures. See `fit`."""
