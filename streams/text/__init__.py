"""Japanese and English text: its language, its words, and how to show it safely."""
