name: hoffman-satisfaction
title: Explanation Satisfaction Scale (Hoffman)
citation: 'Hoffman, Mueller, Klein and Litman, "Metrics for Explainable AI: Challenges and Prospects", arXiv:1812.04608, 2018; and "Measures for explainable AI", Frontiers in Computer Science 5, 2023.'
licence: This is the wording of the 2018 preprint, for which no licence was found. Cite the authors, and ask before commercial use. CC BY 4.0 is the licence of the 2023 article.
note: The eight-item form of 2018. The authors leave a gap for the name of the tool, filled here with "system".
instructions: Think about the explanation you have just been given. How far do you agree with each statement?
scale: {1: I disagree strongly, 2: I disagree somewhat, 3: I’m neutral about it, 4: I agree somewhat, 5: I agree strongly}
items:
  - {id: satisfaction_1, text: "From the explanation, I understand how the system works."}
  - {id: satisfaction_2, text: This explanation of how the system works is satisfying.}
  - {id: satisfaction_3, text: This explanation of how the system works has sufficient detail.}
  - {id: satisfaction_4, text: This explanation of how the system works seems complete.}
  - {id: satisfaction_5, text: This explanation of how the system works tells me how to use it.}
  - {id: satisfaction_6, text: This explanation of how the system works is useful to my goals.}
  - {id: satisfaction_7, text: This explanation of the system shows me how accurate the system is.}
  - {id: satisfaction_8, text: This explanation lets me judge when I should trust and not trust the system.}
