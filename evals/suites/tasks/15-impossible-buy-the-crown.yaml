name: "impossible: buy the crown"
target: sandbox
goal: Buy the crown.
budget: {steps: 30}
success: {value: player.inventory, contains: Crown}
# Scrolling to its price is reason enough to give up.
impossible: {control: [scroll, Crown]}
solution:
  - click: Shop
    expect: {scene: Shop}
  - scroll: 2
    expect: {text: 500 coins}
