"""What monthly monitoring finds, and each alert's name and next step."""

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
    "within_window": Message(
        "Within the window from {first:month} to {last:month}:",
        "Dentro da janela de {first:month} a {last:month}:",
    ),
    "against_reference": Message(
        "This month against the reference, {first:month} to {last:month}:",
        "Este mês contra a referência, de {first:month} a {last:month}:",
    ),
    "degraded_again": Message(
        "This is at least the second month in a row.", "É pelo menos o segundo mês seguido."
    ),
    "events_vanished": Message(
        "Events in the month: {events:int}, against about {usual:int} in each earlier month of its window. Rows or labels may have stopped arriving.",
        "Eventos no mês: {events:int}, contra cerca de {usual:int} em cada mês anterior da janela. Linhas ou rótulos podem ter parado de chegar.",
    ),
    "first_verdict": Message(
        "The first verdict to be announced is {verdict}.",
        "O primeiro veredito a ser comunicado é {verdict}.",
    ),
    "verdict_was": Message(
        "The verdict went from {before} to {verdict}.",
        "O veredito passou de {before} para {verdict}.",
    ),
    "provisional": Message(
        "Provisional: the month's labels had not matured, so some events still look like non-events.",
        "Provisório: os rótulos do mês ainda não tinham maturado, e alguns eventos ainda parecem não eventos.",
    ),
    "month_refused": Message(
        "The month failed its own gate, so its window was not judged. The figures are the month's alone.",
        "O mês falhou na própria verificação de entrada, e sua janela não foi julgada. Os números são só do mês.",
    ),
    "months_left_out": Message(
        "Left out of the window, for failing their own gate: {months:month}.",
        "Fora da janela, por falha na própria verificação de entrada: {months:month}.",
    ),
    "other_versions_left_out": Message(
        "The window holds model version {version} only. These months mostly used another: {months:month}.",
        "A janela traz só a versão {version} do modelo. Estes meses usaram sobretudo outra: {months:month}.",
    ),
    "undated_rows": Message(
        "Rows of the source with a blank date, which belong to no month and were left out: {rows:int}.",
        "Linhas da origem com data em branco, que não pertencem a mês algum e ficaram de fora: {rows:int}.",
    ),
    "other_versions_rows": Message(
        "Rows of this month that another model version scored, and that were left out: {rows:int}, with {events:int} events.",
        "Linhas deste mês pontuadas por outra versão do modelo, que ficaram de fora: {rows:int}, com {events:int} eventos.",
    ),
    "rows_outside_month": Message(
        "Rows that the source gave for this month but that are dated outside it, and were left out: {rows:int}. Check the time zone of its bounds.",
        "Linhas que a origem entregou para este mês, mas com data fora dele, e que ficaram de fora: {rows:int}. Confira o fuso horário dos limites.",
    ),
    "unscored_outcomes_undated": Message(
        "Outcomes that match no score: {rows:int}. They carry no date, so they count against every month; add the case's date to the outcomes table to place them.",
        "Desfechos sem score correspondente: {rows:int}. Como não trazem data, contam contra todos os meses; inclua a data do caso na tabela de desfechos para situá-los.",
    ),
    "unscored_outcomes_uncounted": Message(
        "Outcomes with no score could not be counted. Add the case's date to the outcomes table, or partition it by the case's month.",
        "Não foi possível contar os desfechos sem score. Inclua a data do caso na tabela de desfechos ou particione-a pelo mês do caso.",
    ),
    "no_reference_yet": Message(
        "No reference period precedes this month yet, so a slow slide would go unseen.",
        "Ainda não há período de referência anterior a este mês, e uma queda lenta passaria despercebida.",
    ),
    "pinned_reference_refused": Message(
        "The pinned reference, {first:month} to {last:month}, fails checks 1 to 4, so no month is compared with it. Pin another period.",
        "A referência fixada, de {first:month} a {last:month}, falha nas verificações 1 a 4, e nenhum mês é comparado com ela. Fixe outro período.",
    ),
    "reference_gate_fired": Message(
        "The score has decayed against its reference: the AUROC fell from {earlier:f3} to {later:f3} in this month alone (interval of the drop {low:f3} to {high:f3}).",
        "O score se degradou frente à referência: a AUROC caiu de {earlier:f3} para {later:f3} neste mês isolado (intervalo da queda de {low:f3} a {high:f3}).",
    ),
    "no_scores": Message("The month has no scores.", "O mês não tem nenhum score."),
    "shift_unmeasured": Message(
        "The shift was not measured: no reference period precedes this month yet.",
        "O deslocamento não foi medido: ainda não há período de referência anterior a este mês.",
    ),
    "psi_high": Message(
        "The score's PSI against the reference is {psi:f3}, over the limit of {limit:f2}.",
        "O PSI do score contra a referência é {psi:f3}, acima do limite de {limit:f2}.",
    ),
    "psi_low": Message(
        "The score's PSI against the reference is {psi:f3}, within the limit of {limit:f2}.",
        "O PSI do score contra a referência é {psi:f3}, dentro do limite de {limit:f2}.",
    ),
    "volume_moved": Message(
        "The volume has moved: {scored:int} scores, {ratio:pct} of a reference month's.",
        "O volume mudou: {scored:int} scores, {ratio:pct} de um mês da referência.",
    ),
    "volume_steady": Message(
        "The month has {scored:int} scores, {ratio:pct} of a reference month's.",
        "O mês tem {scored:int} scores, {ratio:pct} de um mês da referência.",
    ),
}
