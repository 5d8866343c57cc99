# The click arrives but its reply is lost. Sending it again would buy a second sword.
name: lose a reply and buy only once
target: sandbox
settings:
  scene: Shop
  faults: [lost_reply]
steps:
  - click: Buy
    expect: {value: player.gold, changes_by: -50}
  - expect: {value: player.inventory, equals: [Sword]}
