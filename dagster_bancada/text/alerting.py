"""Each alert's name and next step, and the lines that frame it."""

from .message import Message

# The gravest comes first, and gives its title to a message that holds several.
_ALERTS = {
    "degradation": (
        Message("The score has decayed", "O score se degradou"),
        Message(
            "Look for a change in the score's inputs or in the fraud itself, add other controls meanwhile, and plan a retraining.",
            "Procure mudanças nas variáveis do score ou na própria fraude, reforce outros controles enquanto isso e planeje um retreino.",
        ),
    ),
    "ack_expired": (
        Message("The acknowledgement has expired", "A ciência do alerta expirou"),
        Message(
            "The degradation is still open. Mend the score, accept the lower level, or acknowledge it again with a new date.",
            "A degradação continua aberta. Corrija o score, aceite o nível mais baixo ou registre nova ciência com outra data.",
        ),
    ),
    "unrecovered": (
        Message("The score has not recovered", "O score não se recuperou"),
        Message(
            "Keep the degradation open until a month shows the score back at its level, or someone accepts the lower one.",
            "Mantenha a degradação aberta até que um mês mostre o score de volta ao seu nível, ou alguém aceite o nível mais baixo.",
        ),
    ),
    "early_warning": (
        Message("The first labels point to a decay", "Os primeiros rótulos indicam degradação"),
        Message(
            "This is not a verdict. Look now for a change in the score's inputs or in the fraud itself; the month will confirm or withdraw this warning once its labels mature.",
            "Isto não é um veredito. Procure agora mudanças nas variáveis do score ou na própria fraude; o mês confirmará ou retirará este aviso quando os rótulos maturarem.",
        ),
    ),
    "blind": (
        Message("The month could not be measured", "O mês não pôde ser medido"),
        Message(
            "Do not take this month as healthy. Mend the data and run the month again or, if it is only thin, lengthen the window.",
            "Não considere este mês saudável. Corrija os dados e repita o mês ou, se ele for apenas pequeno, aumente a janela.",
        ),
    ),
    "segment_blind": (
        Message("The score has gone blind in one segment", "O score ficou cego em um segmento"),
        Message(
            "Check the score's inputs in the segment named, and add other controls there meanwhile.",
            "Confira as variáveis do score no segmento indicado e reforce ali outros controles enquanto isso.",
        ),
    ),
    "labels_stalled": (
        Message("Labels have stopped arriving", "Os rótulos pararam de chegar"),
        Message(
            "Check the feed of outcomes. Until it is mended, do not take the lack of a warning as health.",
            "Confira a carga de desfechos. Até que seja corrigida, não tome a falta de aviso como sinal de saúde.",
        ),
    ),
    "verdict_changed": (
        Message("The verdict has changed", "O veredito mudou"),
        Message("Read the month's report.", "Leia o laudo do mês."),
    ),
    "recovered": (
        Message("The score has recovered", "O score se recuperou"),
        Message(
            "Record the cause of the degradation, and close it.",
            "Registre a causa da degradação e encerre a ocorrência.",
        ),
    ),
    "level_accepted": (
        Message("The lower level was accepted", "O nível mais baixo foi aceito"),
        Message(
            "Check that the cut-off and the other controls suit the lower level.",
            "Confira se o ponto de corte e os demais controles servem ao nível mais baixo.",
        ),
    ),
    "cutoff_shift": (
        Message(
            "The cut-off no longer does what it did", "O ponto de corte já não faz o que fazia"
        ),
        Message(
            "Check whether the score's scale has changed, and review the cut-off that production uses.",
            "Confira se a escala do score mudou e reveja o ponto de corte usado em produção.",
        ),
    ),
    "score_shift": (
        Message("The scores have shifted", "Os scores se deslocaram"),
        Message(
            "This is not a verdict. Check the feed and the score's inputs now; the labels will tell later whether it matters.",
            "Isto não é um veredito. Confira agora a carga e as variáveis do score; os rótulos dirão depois se isso importa.",
        ),
    ),
    "run_failed": (
        Message("The run failed", "A execução falhou"),
        Message(
            "Read the run's log in Dagster, mend the cause, and run the month again.",
            "Leia o log da execução no Dagster, corrija a causa e repita o mês.",
        ),
    ),
}
KINDS = tuple(_ALERTS)

MESSAGES = {
    f"{part}.{kind}": message
    for kind, messages in _ALERTS.items()
    for part, message in zip(("alert", "alert_step"), messages, strict=True)
} | {
    "severity.info": Message("information", "informação"),
    "severity.warning": Message("warning", "atenção"),
    "severity.critical": Message("critical", "crítico"),
    "alert_next": Message("Next: {step}", "Próximo passo: {step}"),
    "alert_report": Message("Report", "Laudo"),
    "alert_correction": Message("Correction", "Correção"),
    "alert_withdrawn": Message(
        "This alert is withdrawn: computed again, with newer data or an amended protocol, the results no longer raise it.",
        "Este alerta foi retirado: recalculados, com dados mais recentes ou protocolo emendado, os resultados não o disparam mais.",
    ),
    "alert_withdrawn.early_warning": Message(
        "This warning is withdrawn: the labels that have arrived since do not bear it out.",
        "Este aviso foi retirado: os rótulos que chegaram depois não o confirmam.",
    ),
    "labels_resumed": Message("Labels are arriving again", "Os rótulos voltaram a chegar"),
    "alert_withdrawn.labels_stalled": Message(
        "The early warning works again. Nothing more is needed.",
        "O aviso antecipado voltou a funcionar. Nada mais é necessário.",
    ),
    "alert_resolved": Message("Resolved", "Resolvido"),
    "run_succeeded": Message("The run has succeeded", "A execução foi concluída"),
    "alert_withdrawn.run_failed": Message(
        "A later run of this month has succeeded. Nothing more is needed.",
        "Uma nova execução deste mês foi concluída. Nada mais é necessário.",
    ),
    "monitor_down": Message("The monitor is not working", "O monitor não está funcionando"),
    "monitor_down_since": Message(
        "Since {since}, the monitor cannot use this model's settings or storage. No other alert about it can be sent.",
        "Desde {since}, o monitor não consegue usar a configuração ou o armazenamento deste modelo. Nenhum outro alerta sobre ele pode ser enviado.",
    ),
    "monitor_down_step": Message(
        "Read the error on the model's alerts sensor in Dagster, and mend its cause.",
        "Leia o erro no sensor de alertas do modelo, no Dagster, e corrija a causa.",
    ),
    "monitor_up": Message("The monitor works again", "O monitor voltou a funcionar"),
    "monitor_up_since": Message(
        "The fault that began at {since} is over. Alerts that waited for it are being sent.",
        "A falha iniciada em {since} terminou. Os alertas que aguardavam estão sendo enviados.",
    ),
    "alert_test": Message(
        "This is a test of the alert channels. Nothing is wrong.",
        "Este é um teste dos canais de alerta. Não há nada de errado.",
    ),
    "alert_test_filler": Message(
        "Line {line:int} only makes this test as long as the longest alert, with figures (0.850, 12.5%) and a name like card_fraud.",
        "A linha {line:int} só serve para deixar este teste tão longo quanto o maior alerta, com números (0,850; 12,5%) e um nome como card_fraud.",
    ),
    "run_did_not_finish": Message(
        "Run {run} did not finish, so this month's results may be missing or out of date.",
        "A execução {run} não terminou, e os resultados deste mês podem estar ausentes ou desatualizados.",
    ),
}
