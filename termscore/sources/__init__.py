"""Feedback from where it lives: survey tools, their exports and student information systems."""
