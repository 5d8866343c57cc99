name: "medium: shop past a popup"
target: sandbox
settings: {faults: [{popup: {after: 0}}]}
goal: Buy two potions, and nothing else.
budget: {steps: 20}
success: {value: player.inventory, equals: [Potion, Potion]}
solution:
  - click: Dismiss
    expect: {no_text: Daily Reward}
  - click: Shop
    expect: {scene: Shop}
  - click: Potion
    expect: {value: shop.selected, equals: Potion}
  - &buy
    click: Buy
    expect: {value: player.gold, changes_by: -10}
  - *buy
