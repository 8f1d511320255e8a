# Spanish. Model-translated from en.yaml, and not checked by a native speaker.
continue: Continuar
finish: Finalizar
step: Paso {number} de {total}
language: Idioma
duration: Se tarda unos {minutes} minutos.
duration_one: Se tarda alrededor de un minuto.
time_limit: Termine en un plazo de {minutes} minutos desde el inicio.
time_limit_one: Termine en un plazo de un minuto desde el inicio.
agree: Acepto participar
decline: No acepto
your_id: Su ID de {platform}
id_needed: Introduzca su ID de {platform} para poder recibir el pago.
id_invalid: 'Eso no es un ID de {platform}. El suyo tiene 24 letras y dígitos: cópielo de su perfil de {platform}.'
consent_changed: Esta página ha cambiado desde que la abrió. Vuelva a leerla.
group_title: Sobre usted
group_question: ¿Cuál de estas opciones le describe mejor?
group_none: Ninguna de estas
screening_title: Primero, unas preguntas
terminology_title: Términos usados en este estudio
stimulus_title: Observe esto con atención
open_link: Abrir el sistema en una pestaña nueva
come_back: Cuando haya terminado allí, vuelva a esta página.
frame_title: El sistema
captions: Subtítulos
minimum_time: Dedique al menos {seconds} segundos a esta página.
minimum_time_one: Dedique al menos un segundo a esta página.
too_soon: Dedique un poco más de tiempo a esta página. Podrá continuar en {seconds} segundos.
too_soon_one: Dedique un poco más de tiempo a esta página. Podrá continuar en un segundo.
task_unfinished: Use el sistema un poco más antes de continuar.
quiz_title: Sobre lo que ha visto
quiz_tries: Tiene dos intentos para responder a estas preguntas.
quiz_reread: Lo que se le mostró
quiz_again: Algunas de sus respuestas no eran correctas. Vuelva a mirar y responda de nuevo. Este es su último intento.
questionnaire_title: Su opinión
optional: opcional
no_response: Sin respuesta
answer_or_none: Dé una respuesta o elija «Sin respuesta», pero no ambas cosas.
whole_number: Indique un número entero de {minimum} a {maximum}.
tick_all: Seleccione todas las que correspondan.
strongly_disagree: Totalmente en desacuerdo
strongly_agree: Totalmente de acuerdo
review_intro: Valore la relevancia y la claridad de cada enunciado. Si es relevante pero no está claro, reformúlelo.
relevance: ¿En qué medida es relevante este enunciado?
relevance_scale: Nada relevante | Poco relevante | Neutral | Algo relevante | Extremadamente relevante
clarity: ¿En qué medida es claro este enunciado?
clarity_scale: Nada claro | Poco claro | Neutral | Algo claro | Extremadamente claro
suggestion: Proponga una redacción mejor
problem_title: Algunas respuestas requieren su atención
problem_kept: Sus demás respuestas siguen aquí.
missing: Responda a esta pregunta.
impossible: Elija entre las respuestas que se muestran.
not_a_number: Introduzca un número, como 12 o 2,5, sin separador de miles.
too_low: Introduzca {minimum} o más.
too_high: Introduzca {maximum} o menos.
too_long: Acorte el texto a {limit} caracteres.
complete_title: Gracias
complete_text: Sus respuestas se han guardado.
screened_out_title: Gracias por su interés
screened_out_text: Este estudio busca a otro grupo de personas, por lo que termina aquí.
failed_quiz_title: El estudio termina aquí
failed_quiz_text: Algunas de sus respuestas no coincidían con lo mostrado, así que no podemos continuar. Gracias por su tiempo.
timed_out_title: Se ha agotado el tiempo
timed_out_text: El tiempo previsto para este estudio ha terminado. Las respuestas que dio se han guardado.
study_full_title: Este estudio está completo
study_full_text: No quedan plazas por el momento. Gracias por su interés.
no_consent_title: No ha participado
no_consent_text: No se ha guardado nada sobre usted. Puede cerrar esta página.
closed_title: Este estudio no está abierto
closed_text: No admite nuevos participantes.
known_title: Ya ha participado
known_text: Tenemos sus respuestas, así que no queda nada por hacer aquí.
nothing_due_title: Ya ha estado aquí
nothing_due_text: Por ahora no hay ninguna otra parte de este estudio abierta para usted.
wave_closed_title: Esta parte del estudio se ha cerrado
wave_closed_text: Ya no se puede responder. Gracias por la parte anterior.
wave_closed_on: Se cerró el {date}.
withdrawn_title: Ya no forma parte de este estudio
withdrawn_text: Sus respuestas y sus datos de contacto se han borrado.
unknown_title: Este enlace no funciona
unknown_text: Compruebe que ha copiado la dirección completa.
busy_title: Hay demasiadas personas empezando a la vez
busy_text: Vuelva a intentarlo dentro de unos minutos.
retry_title: Aún no hemos podido guardarlo
retry_text: El servicio no está disponible en este momento. No se ha perdido nada de lo que introdujo. Mantenga esta página abierta y vuelva a intentarlo en un momento.
retry: Reintentar
your_code: Su código
earlier_code: 'Su código de la parte anterior:'
return: Volver a {platform}
return_elsewhere: Volver al sitio de origen
returning: Se le llevará allí en unos segundos.
return_by_hand: Vuelva a {platform} y devuelva su participación («Return»).
return_the_new_one: Si acaba de empezar de nuevo este estudio en {platform}, devuelva allí esa nueva participación («Return»). Conserve aquella con la que respondió.
start_there: Para recibir el pago, necesita una participación en esta parte en {platform}. Si aún no la tiene, iníciela allí ahora. No tendrá que responder de nuevo.
next_participant: Siguiente participante
kiosk_over_title: Esta sesión ha terminado
kiosk_over_text: Este equipo es compartido, por lo que sus páginas se cierran cuando empieza la siguiente persona. Para volver, use su enlace personal. Si acaba de empezar, permita las cookies o consulte al equipo de investigación.
personal_link_summary: Su enlace personal y cómo retirarse
personal_link: Guarde este enlace personal. Le trae de vuelta aquí y le permite retirarse en cualquier momento.
withdraw: Retirarme de este estudio
withdraw_elsewhere: Para retirarse de este estudio, use el enlace personal que se mostró en el navegador donde empezó. O pida al equipo de investigación que borre sus respuestas, indicando el ID con el que participó.
withdraw_text: Esto borra todas sus respuestas y sus datos de contacto, y no se puede deshacer. Solo se conserva lo necesario para pagarle y evitar una segunda participación.
withdraw_confirm: Borrar mis respuestas
close: Cerrar
rate_again: Podrá volver a dar su opinión a partir del {date}.
cancel: Volver
retest_title: Gracias por volver
retest_text: La siguiente parte de este estudio está lista. Verá de nuevo el mismo material y responderá a algunas preguntas.
retest_start: Empezar
retest_later: La siguiente parte de este estudio se abre el {date}.
contact_text: Si desea una invitación por correo electrónico, deje su dirección. Se guarda aparte de sus respuestas.
email: Correo electrónico
time_zone: Su zona horaria
contact_save: Quiero una invitación
contact_invalid: Introduzca una dirección de correo, como nombre@example.org, y elija una zona horaria.
contact_saved: Le invitaremos por correo electrónico.
contact_change: Corregir mi dirección o mi zona horaria
opt_out: Dejar de recibir correos sobre este estudio
opt_out_text: Su dirección se borrará. Sus respuestas se conservarán.
opted_out: No le enviaremos más correos sobre este estudio.
invitation_subject: 'La siguiente parte de su estudio: {title}'
reminder_subject: 'Recordatorio: {title}'
invitation_text: Gracias por participar en «{title}». La siguiente parte está abierta hasta el {date}. Este enlace es solo para usted.
search_go: Buscar
search_question: Su pregunta
search_answer: Su respuesta
search_words: Palabras de búsqueda
search_begin: Escriba algunas palabras y elija Buscar.
search_nothing: No hay más resultados. Pruebe con otras palabras.
search_range: Resultados {first} a {last} de {matches}
search_earlier: Resultados anteriores
search_more: Más resultados
search_back: Volver a los resultados
search_bars: Una barra más larga indica una mejor coincidencia. Cada color muestra qué parte de la coincidencia procede de una de sus palabras.
search_match: Coincidencia, respecto al mejor resultado
search_shares: Parte de cada palabra
search_relevance: Relevancia
search_confidence: Confianza
search_relevance_means: La relevancia indica cuánto coincide un resultado con sus palabras, respecto al mejor resultado.
search_confidence_means: 'La confianza indica lo poco que variaría esa coincidencia si se quitaran palabras de su búsqueda al azar: es mayor cuando la coincidencia se basa en varias palabras.'
search_not_enough: Busque y lea un poco más antes de continuar.
search_open_more: Antes de continuar, abra un resultado que aún no haya leído.
search_too_many: Ha hecho muchas búsquedas. Espere un minuto o dé su respuesta abajo.
search_over: Esta búsqueda ha terminado. Vuelva a cargar la página para continuar.
search_missing: Faltan los documentos de esta búsqueda. Avise al equipo de investigación.
trial_title: Caso {number} de {total}
trial_practice_title: Caso de práctica {number} de {total}
trial_practice: Este caso es de práctica y no cuenta.
trial_question: ¿Cuál es su decisión?
trial_final_question: ¿Cuál es su decisión final?
trial_confidence: ¿Cuánta confianza tiene en esta decisión?
trial_unsure: Ninguna confianza
trial_sure: Confianza total
trial_advice: 'La IA aconseja:'
trial_explanation: La explicación de la IA
trial_image: Una imagen de este caso
trial_explanation_image: La explicación de la IA, en una imagen
trial_again: Ya ha tomado su primera decisión. Ahora siga leyendo y tome la decisión final.
trial_first: 'Su primera decisión:'
trial_yours: 'Su decisión:'
trial_correct: 'La respuesta correcta:'
trial_right: Su decisión fue correcta
trial_wrong: Su decisión no fue correcta
trial_time_limit: 'Segundos restantes para enviar su decisión: {seconds}'
trial_late: Se ha agotado el tiempo para esta decisión. Continúe cuando quiera.
trial_missing: El estudio no tiene ningún caso que mostrar aquí.
