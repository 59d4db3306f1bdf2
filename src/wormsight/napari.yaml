name: wormsight
display_name: wormsight
categories: [Annotation, Segmentation, Measurement]
contributions:
  commands:
    - id: wormsight.workbench
      title: Find, correct and measure worms
      python_name: wormsight.app.plugin:Plugin
  widgets:
    - command: wormsight.workbench
      display_name: Find, correct and measure worms
