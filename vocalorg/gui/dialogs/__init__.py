"""Dialogs: settings, history, import, export, verification and evaluation."""
