"""The terminal dashboard. It knows messages only, so it works with any broker and any service."""

from planner.dashboard.app import show_dashboard

__all__ = ["show_dashboard"]
