# The click arrives, so a tool that trusts the send reports success.
name: catch a dead button
target: sandbox
settings:
  scene: Shop
  faults: [{dead_button: Buy}]
steps:
  - click: Buy
    expect: {value: player.gold, changes_by: -50}
    want: assertion-failed
