name: "medium: shop by pixels"
target: sandbox
settings: {ui_list: false}
goal: Buy one lantern and nothing else, and end at the main menu.
budget: {steps: 25}
success:
  - {value: player.inventory, equals: [Lantern]}
  - {scene: Menu}
solution:
  - click: {at: [284, 440]}
    expect: {scene: Shop}
  - click: {at: [400, 554]}
    expect: {value: shop.selected, equals: Lantern}
  - click: {at: [1015, 541]}
    expect: {value: player.inventory, contains: Lantern}
  - click: {at: [150, 664]}
    expect: {scene: Menu}
