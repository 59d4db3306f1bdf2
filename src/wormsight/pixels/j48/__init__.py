"""C4.5 (Quinlan 1993) for two classes and numeric attributes, giving the same trees as Weka's J48."""
