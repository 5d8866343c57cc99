# Only one choice of three adds up to 100, and nothing can be returned.
name: "hard: spend it all"
target: sandbox
goal: Spend all of your gold on exactly three items, no two of them alike.
budget: {steps: 30}
success:
  - {value: player.inventory, contains: Sword}
  - {value: player.inventory, contains: Shield}
  - {value: player.inventory, contains: Lantern}
solution:
  - click: Shop
    expect: {scene: Shop}
  - &buy
    click: Buy
    expect: {value: player.gold, decreases: true}
  - click: Shield
    expect: {value: shop.selected, equals: Shield}
  - *buy
  - click: Lantern
    expect: {value: shop.selected, equals: Lantern}
  - *buy
