name: tia
title: Trust in Automation (TiA)
citation: Körber, Proceedings of IEA 2018, vol. VI, 13–30, 2019.
licence: CC BY-SA 4.0
note: Only the German form was validated. Its manual advises against a total, so each of the six subscales is scored alone.
instructions: Think about the system you have just used. How far do you agree with each statement?
scale: {1: Strongly disagree, 2: Rather disagree, 3: Neither disagree nor agree, 4: Rather agree, 5: Strongly agree}
no_response: true
scoring: {total: false}
items:
  - {id: tia_1, text: The system is capable of interpreting situations correctly., factor: Reliability/Competence}
  - {id: tia_2, text: The system state was always clear to me., factor: Understanding/Predictability}
  - {id: tia_3, text: I already know similar systems., factor: Familiarity}
  - {id: tia_4, text: The developers are trustworthy., factor: Intention of Developers}
  - {id: tia_5, text: One should be careful with unfamiliar automated systems., factor: Propensity to Trust, reverse: true}
  - {id: tia_6, text: The system works reliably., factor: Reliability/Competence}
  - {id: tia_7, text: The system reacts unpredictably., factor: Understanding/Predictability, reverse: true}
  - {id: tia_8, text: The developers take my well-being seriously., factor: Intention of Developers}
  - {id: tia_9, text: I trust the system., factor: Trust in Automation}
  - {id: tia_10, text: A system malfunction is likely., factor: Reliability/Competence, reverse: true}
  - {id: tia_11, text: I was able to understand why things happened., factor: Understanding/Predictability}
  - {id: tia_12, text: I rather trust a system than I mistrust it., factor: Propensity to Trust}
  - {id: tia_13, text: The system is capable of taking over complicated tasks., factor: Reliability/Competence}
  - {id: tia_14, text: I can rely on the system., factor: Trust in Automation}
  - {id: tia_15, text: The system might make sporadic errors., factor: Reliability/Competence, reverse: true}
  - {id: tia_16, text: It is difficult to identify what the system will do next., factor: Understanding/Predictability, reverse: true}
  - {id: tia_17, text: I have already used similar systems., factor: Familiarity}
  - {id: tia_18, text: Automated systems generally work well., factor: Propensity to Trust}
  - {id: tia_19, text: I am confident about the system's capabilities., factor: Reliability/Competence}
