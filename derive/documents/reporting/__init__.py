"""What was found in documents, and how that is shown.

report     the findings, their exit status and their JSON
groups     what needs attention, by cause, with what would mend it
text       the report on a terminal
page       the document as a web page, with `mathml` for its formulas
ci         GitHub's annotations, and SARIF
baseline   the findings that a project already knows of
"""
