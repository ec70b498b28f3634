"""Models, their normal equations and minimum, and their linear forms."""
