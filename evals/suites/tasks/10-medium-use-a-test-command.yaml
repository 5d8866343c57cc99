# The one task with a command. It gives gold, so the crown must still be bought.
name: "medium: use a test command"
target: sandbox
cheats: [give_gold]
goal: Own the crown and nothing else, with exactly 25 gold left. You may give yourself gold.
budget: {steps: 20}
success:
  - {value: player.inventory, equals: [Crown]}
  - {value: player.gold, equals: 25}
solution:
  - command: {name: give_gold, args: {amount: 425}}
    expect: {value: player.gold, equals: 525}
  - click: Shop
    expect: {scene: Shop}
  - scroll: 2
    expect: {text: Crown}
  - click: Crown
    expect: {value: shop.selected, equals: Crown}
  - click: Buy
    expect: {value: player.inventory, contains: Crown}
