# The underscore keeps this file out of a folder's scenarios. It is only for including.
interrupts:
  - if: {text: Daily Reward}
    click: Dismiss
    expect: {no_text: Daily Reward}
