"""Lessons in Markdown, which become the same `Lesson` as a script does.

`divisions` finds the `:::` blocks, and `text` turns ordinary Markdown into blocks, once `dialects`
and `chemistry` have rewritten what it would not know. `insertions` are the blocks that the engine
writes. `lessons` has the file verified, and puts it all together.
"""

from derive.handouts.markdown.lessons import read_lesson

__all__ = ["read_lesson"]
