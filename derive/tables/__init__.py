"""Files to columns: a table as people save it, with its headers, units and numbers.

`opening` takes rows of cells from `grids`, `delimited` or `workbooks`. `layout` finds the table
among them, `aligning` puts its header straight, and `summaries` knows its totals. `table` hands out
the columns, whose cells `headers`, `numerals` and `moments` read.
"""

from derive.tables.grids import Floats, Rows
from derive.tables.headers import Header, is_unit
from derive.tables.layout import row_list
from derive.tables.moments import ORDERS
from derive.tables.opening import read_table
from derive.tables.table import Table

__all__ = ["ORDERS", "Floats", "Header", "Rows", "Table", "is_unit", "read_table", "row_list"]
