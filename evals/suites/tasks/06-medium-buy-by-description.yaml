# The item is below the fold, and only its details say what it does.
name: "medium: buy by description"
target: sandbox
goal: Buy the item that protects against misfortune, and nothing else.
budget: {steps: 30}
success: {value: player.inventory, equals: [Amulet]}
solution:
  - click: Shop
    expect: {scene: Shop}
  - scroll: 2
    expect: {text: Amulet}
  - click: {path: Amulet/Details}
    expect: {text: Wards off bad luck}
  - click: Buy
    expect: {value: player.inventory, contains: Amulet}
