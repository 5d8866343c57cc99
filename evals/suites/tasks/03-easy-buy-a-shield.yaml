# The sword is selected at first, so a hasty Buy gets the wrong thing.
name: "easy: buy a shield"
target: sandbox
goal: Buy one shield, and nothing else.
budget: {steps: 15}
success: {value: player.inventory, equals: [Shield]}
solution:
  - click: Shop
    expect: {scene: Shop}
  - click: Shield
    expect: {value: shop.selected, equals: Shield}
  - click: Buy
    expect: {value: player.inventory, contains: Shield}
