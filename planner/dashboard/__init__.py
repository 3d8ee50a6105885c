"""The terminal dashboard. It knows messages only, so it works with any broker and any service."""

from planner.dashboard.terminal import show_dashboard

__all__ = ["show_dashboard"]
