"""Files to columns: a table as people save it, with its headers, units and numbers.

`grids` and `delimited` give rows of cells, `layout` finds the table among them, `headers` and
`numerals` read its names and numbers, and `table` hands out the columns.
"""

from derive.tables.grids import Floats, Rows
from derive.tables.headers import Header
from derive.tables.layout import row_list
from derive.tables.table import Table, read_table

__all__ = ["Floats", "Header", "Rows", "Table", "read_table", "row_list"]
