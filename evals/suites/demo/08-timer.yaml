# The button is dead, and a timer opens the shop anyway. Clicking and reading back would pass.
name: catch a timer that takes the credit
target: sandbox
settings:
  faults:
    - dead_button: Shop
    - timer: {control: Shop, after: 0.8}
steps:
  - click: Shop
    expect: {scene: Shop}
    want: control-failed
