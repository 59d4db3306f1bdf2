"""The self-contained report, its figure files and its workbook."""
