"""Key bindings that keep up with a fast typist."""

from textual.binding import Binding, BindingType


def in_order(actions: dict[str, str]) -> list[BindingType]:
    """Bindings that act before the next key is read.

    Ordinary ones wait while the key bubbles up, so the keys after one that opens a dialog would miss the dialog.
    """
    return [Binding(keys, action, priority=True) for keys, action in actions.items()]
