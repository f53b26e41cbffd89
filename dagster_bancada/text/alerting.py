"""Each alert's name and next step, and the lines that frame it."""

from .message import Message

_ALERTS = {
    "degradation": (
        Message("The score has decayed", "O score se degradou"),
        Message(
            "Look for a change in the score's inputs or in the fraud itself, review the cut-off, and plan a retraining.",
            "Procure mudanças nas variáveis do score ou na própria fraude, reveja o ponto de corte e planeje um retreino.",
        ),
    ),
    "blind": (
        Message("The month could not be measured", "O mês não pôde ser medido"),
        Message(
            "Do not take this month as healthy. Mend the data and run the month again or, if it is only thin, lengthen the window.",
            "Não considere este mês saudável. Corrija os dados e repita o mês ou, se ele for apenas pequeno, aumente a janela.",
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

MESSAGES = {
    f"{part}.{kind}": message
    for kind, messages in _ALERTS.items()
    for part, message in zip(("alert", "alert_step"), messages, strict=True)
} | {
    "severity.info": Message("information", "informação"),
    "severity.warning": Message("warning", "atenção"),
    "severity.critical": Message("critical", "crítico"),
    "alert_next": Message("Next: {step}", "Próximo passo: {step}"),
    "alert_report": Message("Report: {link}", "Laudo: {link}"),
    "alert_correction": Message("Correction", "Correção"),
    "alert_withdrawn": Message(
        "This alert is withdrawn: computed again, with later labels or an amended protocol, the results no longer raise it.",
        "Este alerta foi retirado: recalculados, com rótulos mais recentes ou protocolo emendado, os resultados não o disparam mais.",
    ),
    "alert_test": Message(
        "This is a test of the alert channels. Nothing is wrong.",
        "Este é um teste dos canais de alerta. Não há nada de errado.",
    ),
    "run_did_not_finish": Message(
        "Run {run} did not finish, so this month's results may be missing or out of date.",
        "A execução {run} não terminou, e os resultados deste mês podem estar ausentes ou desatualizados.",
    ),
}
