name: ati
title: Affinity for Technology Interaction (ATI)
citation: Franke, Attig and Wessel, International Journal of Human–Computer Interaction 35, 456–467, 2019.
licence: The authors state no licence. Cite them, and ask before commercial use.
note: It describes the person, not the system, so ask it first. The wording is that of public copies that agree.
instructions: Think about how you deal with technical systems in general, such as apps and devices. How far do you agree with each statement?
scale: {1: Completely disagree, 2: Largely disagree, 3: Slightly disagree, 4: Slightly agree, 5: Largely agree, 6: Completely agree}
items:
  - {id: ati_1, text: I like to occupy myself in greater detail with technical systems.}
  - {id: ati_2, text: I like testing the functions of new technical systems.}
  - {id: ati_3, text: I predominantly deal with technical systems because I have to., reverse: true}
  - {id: ati_4, text: "When I have a new technical system in front of me, I try it out intensively."}
  - {id: ati_5, text: I enjoy spending time becoming acquainted with a new technical system.}
  - {id: ati_6, text: "It is enough for me that a technical system works; I don't care how or why.", reverse: true}
  - {id: ati_7, text: I try to understand how a technical system exactly works.}
  - {id: ati_8, text: It is enough for me to know the basic functions of a technical system., reverse: true}
  - {id: ati_9, text: I try to make full use of the capabilities of a technical system.}
