name: umux-lite
title: UMUX-Lite
citation: Lewis, Utesch and Maher, CHI 2013.
licence: The authors state no licence. Cite them, and ask before commercial use.
note: The authors leave a gap for the name of the product, filled here with "this system".
instructions: Think about the system you have just used. How far do you agree with each statement?
scale: {1: Strongly disagree, 7: Strongly agree}
scoring: {method: sum, multiplier: 8.333333333333334}
items:
  - {id: umux_1, text: This system's capabilities meet my requirements.}
  - {id: umux_2, text: This system is easy to use.}
