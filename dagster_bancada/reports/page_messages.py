"""The head of every page, the executive page and the index."""

from dagster_bancada.text import Message

MESSAGES = {
    "kicker": Message("Score validation", "Aferição de score"),
    "page.executive": Message("Executive page", "Laudo executivo"),
    "page.report": Message("Full report", "Laudo completo"),
    "page.index": Message("All months", "Todos os meses"),
    "link.executive": Message("executive", "executivo"),
    "link.report": Message("full", "completo"),
    "span": Message("{low} to {high}", "{low} a {high}"),
    "policy_is": Message("Policy: {mode}", "Política: {mode}"),
    "policy_overridden": Message(", with overrides", ", com ajustes"),
    "mode.conservative": Message("conservative", "conservadora"),
    "mode.standard": Message("standard", "padrão"),
    "mode.exploratory": Message("exploratory", "exploratória"),
    "auroc": Message("AUROC", "AUROC"),
    "auroc_with_interval": Message("AUROC (95% interval)", "AUROC (intervalo de 95%)"),
    "cases": Message("Cases", "Casos"),
    "events": Message("Events", "Eventos"),
    "groups": Message("Groups", "Grupos"),
    "caveats": Message("Caveats", "Ressalvas"),
    "no_caveats": Message(
        "None, beyond the method's own limits.",
        "Nenhuma, além dos limites do próprio método.",
    ),
    "more_in_report": Message(
        "{count:int} more in the full report.", "Mais {count:int} no laudo completo."
    ),
    "no_tests": Message(
        "No falsification test was run.", "Nenhum teste de falsificação foi executado."
    ),
    "label.post_hoc": Message("post hoc", "post hoc"),
    "label.deviation": Message("deviation", "desvio"),
    "origin.measured": Message("Measured here", "Medido aqui"),
    "origin.literature": Message("Assumed from the literature", "Assumido da literatura"),
    "origin.operator": Message("Assumed by the operator", "Assumido pelo operador"),
    "brief.operator": Message(
        "No selection bias, as declared by {name}: a declaration, not a finding. If it is false, the verdict may be wrong.",
        "Ausência de viés de seleção, segundo {name}: é declaração, não constatação. Se for falsa, o veredito pode estar errado.",
    ),
    "brief.costs": Message(
        "Wrong costs or volumes move the cut-off and the saving.",
        "Custos ou volumes errados deslocam o corte e a economia.",
    ),
    "sign.name": Message("Validator's name and role", "Nome e cargo de quem valida"),
    "sign.signature": Message("Signature", "Assinatura"),
    "sign.date": Message("Date", "Data"),
    "round_of": Message(
        "Round {round:int} of at most {most:int}", "Rodada {round:int} de no máximo {most:int}"
    ),
    "round_number": Message("round {round:int}", "rodada {round:int}"),
    "rounds_uncounted": Message("Rounds were not counted", "As rodadas não foram contadas"),
    "amendments_brief": Message(
        "Protocol amendments: {count:int}, the last on {day:date}",
        "Emendas ao protocolo: {count:int}, a última em {day:date}",
    ),
    "earlier_brief": Message(
        "Earlier results for this month: {count:int}; the first was “{verdict}”",
        "Resultados anteriores deste mês: {count:int}; o primeiro foi “{verdict}”",
    ),
    "latest_month": Message(
        "Latest month judged: {month:month}", "Último mês julgado: {month:month}"
    ),
    "nothing_judged": Message("No month has been judged yet.", "Nenhum mês foi julgado ainda."),
    "month": Message("Month", "Mês"),
    "months": Message("Months", "Meses"),
    "verdict": Message("Verdict", "Veredito"),
    "alerts": Message("Alerts", "Alertas"),
    "reports": Message("Reports", "Laudos"),
    "month_events": Message("Events in the month", "Eventos no mês"),
    "not_judged": Message("No result for this month", "Sem resultado para este mês"),
    "window_auroc_short": Message("AUROC of its window", "AUROC da janela"),
    "later_alert": Message("Since then, in {month:month}", "Depois disso, em {month:month}"),
    "test_lacks": Message("needs {names}", "exige {names}"),
    "test_was_gated": Message(
        "only runs after checks 1 and 2", "só roda após as verificações 1 e 2"
    ),
    "no_interval": Message(
        "no interval",
        "sem intervalo",
    ),
    "question.works": Message("Does it work?", "O score funciona?"),
    "question.changed": Message("What changed?", "O que mudou?"),
    "question.to_do": Message("What should I do?", "O que devo fazer?"),
    "period.sample": Message("The sample", "A amostra"),
    "period.month": Message("This month", "Este mês"),
    "period.window": Message("The window", "A janela"),
    "period.reference": Message("Reference", "Referência"),
    "period.earlier": Message("Earlier", "Anterior"),
    "period.later": Message("Later", "Posterior"),
    "withheld": Message("not supported by the data", "sem respaldo nos dados"),
    "scope.sample": Message("on the sample", "na amostra"),
    "scope.dated": Message("on the cases of {dates}", "nos casos de {dates}"),
    "section_scope": Message("Measured {scope}.", "Medido {scope}."),
    "auroc_in_brief": Message(
        "The AUROC says how well the score ranks events, such as frauds, above other cases: 0.5 is chance and 1 is perfect.",
        "A AUROC diz quão bem o score põe os eventos, como fraudes, acima dos demais casos: 0,5 é o acaso, e 1, a perfeição.",
    ),
    "capture_brief": Message(
        "The riskiest {share:pct} of the cases{when} hold {events} of the events.",
        "Os {share:pct} de casos de maior risco{when} reúnem de {events} dos eventos.",
    ),
    "checks_brief": Message("Checks {scope}", "Verificações {scope}"),
    "passed_of": Message("{passed:int} of {all:int} passed", "{passed:int} de {all:int} passaram"),
    "checks_do_not_clear": Message(
        "They look only inside that period, so they cannot show that the score is back at its earlier level.",
        "Elas só olham para dentro desse período e não mostram que o score esteja no nível de antes.",
    ),
    "no_decay_found": Message("No decay was found.", "Nenhuma degradação foi encontrada."),
    "verdict_on_window": Message(
        "That is the verdict of the eight checks.", "É o veredito das oito verificações."
    ),
    "case_rows": Message("Rows used", "Linhas usadas"),
    "event_rows": Message("Rows with an event", "Linhas com evento"),
    "month_event_rows": Message("Rows with an event in the month", "Linhas com evento no mês"),
    "stand_for": Message(
        "The cases and events that they stand for", "Os casos e eventos que elas representam"
    ),
    "counts_are_real": Message(
        "The sample is weighted. The counts in this section are the cases that its rows stand for.",
        "A amostra tem pesos. As contagens desta seção são dos casos que suas linhas representam.",
    ),
    "declined_title": Message("The riskiest cases are missing.", "Faltam os casos de maior risco."),
    "no_other_caveats": Message("None, besides the one above.", "Nenhuma, além da indicada acima."),
    "method_version": Message("Method version", "Versão do método"),
    "nothing_compared": Message(
        "No comparison over time could be made, so a decay is not ruled out.",
        "Nenhuma comparação no tempo pôde ser feita, e uma degradação não está descartada.",
    ),
    "between_periods": Message(
        "The cases of {later} against those of {earlier}:",
        "Os casos de {later} contra os de {earlier}:",
    ),
    "between_ends": Message(
        "The later cases against the earlier ones:", "Os casos mais recentes contra os anteriores:"
    ),
    "new_version": Message(
        "The model version changed from {old} to {new}.",
        "A versão do modelo mudou de {old} para {new}.",
    ),
    "brief.measured": Message(
        "The AUROC, the checks and the tests, for the periods named only.",
        "A AUROC, as verificações e os testes, só nos períodos indicados.",
    ),
    "brief.literature": Message(
        "That the intervals hold 95% of the time. If not, they overstate the certainty.",
        "Que os intervalos acertam 95% das vezes. Se não, eles exageram a certeza.",
    ),
    "file": Message("File", "Arquivo"),
    "run_on": Message("Run on {day:date}", "Executado em {day:date}"),
    "rows_fingerprint": Message("Fingerprint of the rows", "Impressão digital das linhas"),
    "standing": Message("Standing", "Situação"),
    "index_explained": Message(
        "A month's standing joins the verdict on its window, which is the period that ends with the month, and what the month shows alone. A month with no result says nothing about the score. Ranges in brackets are 95% intervals.",
        "A situação de um mês reúne o veredito sobre sua janela, que é o período que termina nele, e o que o mês mostra isolado. Um mês sem resultado nada diz sobre o score. As faixas entre parênteses são intervalos de 95%.",
    ),
    "month_auroc": Message("AUROC of the month", "AUROC do mês"),
}
