"""From a results folder and a layout to comparisons, figures and a report."""
