name: jian
title: Trust between People and Automation (Jian)
citation: Jian, Bisantz and Drury, 2000.
licence: The authors state no licence. Cite them, and ask before commercial use.
note: The wording is that of public copies that agree. Scharowski et al. (arXiv:2403.00582) find distrust and trust distinct, so read the two dimensions before the total. Distrust is reversed, so higher means less of it.
instructions: Think about the system you have just used. How well does each statement describe your impression?
scale: {1: Not at all, 7: Extremely}
items:
  - {id: jian_1, text: The system is deceptive., factor: Distrust (reversed), reverse: true}
  - {id: jian_2, text: The system behaves in an underhanded manner., factor: Distrust (reversed), reverse: true}
  - {id: jian_3, text: "I am suspicious of the system's intent, action, or outputs.", factor: Distrust (reversed), reverse: true}
  - {id: jian_4, text: I am wary of the system., factor: Distrust (reversed), reverse: true}
  - {id: jian_5, text: The system's actions will have a harmful or injurious outcome., factor: Distrust (reversed), reverse: true}
  - {id: jian_6, text: I am confident in the system., factor: Trust}
  - {id: jian_7, text: The system provides security., factor: Trust}
  - {id: jian_8, text: The system has integrity., factor: Trust}
  - {id: jian_9, text: The system is dependable., factor: Trust}
  - {id: jian_10, text: The system is reliable., factor: Trust}
  - {id: jian_11, text: I can trust the system., factor: Trust}
  - {id: jian_12, text: I am familiar with the system., factor: Trust}
