name: "easy: open the shop"
target: sandbox
goal: Visit the merchant, and stay there without spending anything.
budget: {steps: 10}
success:
  - {scene: Shop}
  - {value: player.gold, equals: 100}
solution:
  - click: Shop
    expect: {scene: Shop}
