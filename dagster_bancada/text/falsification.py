"""The names of the falsification tests, and what they find."""

from .message import Message


def _joined(*parts: Message | tuple[str, str]) -> Message:
    pairs = [(part.en, part.pt) if isinstance(part, Message) else part for part in parts]
    return Message(*(" ".join(language) for language in zip(*pairs, strict=True)))


_KEPT_EN = "{kept:pct} of the separation (interval {low:pct} to {high:pct})"
_KEPT_PT = "{kept:pct} da separação (intervalo de {low:pct} a {high:pct})"
_WITHIN = (
    "The AUROC is {auroc:f3} over all {sources:int} sources and {within:f3} inside them, which keeps "
    + _KEPT_EN
    + ".",
    "A AUROC é de {auroc:f3} no conjunto das {sources:int} fontes e de {within:f3} dentro delas, o que preserva "
    + _KEPT_PT
    + ".",
)
_ABLATED = (
    "With the intended signal masked, the AUROC goes from {auroc:f3} to {ablated:f3}, which keeps "
    + _KEPT_EN
    + ".",
    "Com o sinal pretendido ocultado, a AUROC vai de {auroc:f3} para {ablated:f3}, o que preserva "
    + _KEPT_PT
    + ".",
)
_NOVEL = (
    "On the novel cases alone the AUROC is {novel:f3}, against {auroc:f3} on all, which keeps "
    + _KEPT_EN
    + ".",
    "Só nos casos inéditos a AUROC é de {novel:f3}, contra {auroc:f3} em todos, o que preserva "
    + _KEPT_PT
    + ".",
)
_AT_LEAST = ("The policy asks for at least {limit:pct}.", "A política pede ao menos {limit:pct}.")
_MAYBE_UNDER = (
    "That is under the policy's {limit:pct}, but within chance of it.",
    "Isso fica abaixo dos {limit:pct} da política, mas a diferença pode ser acaso.",
)
_LISTED_EN = "Of the {events:int} events in the top {top:pct} by score, {share:pct} are rediscoveries (interval {low:pct} to {high:pct}; {overall:pct} among all events)"
_LISTED_PT = "Dos {events:int} eventos nos {top:pct} de maior score, {share:pct} são redescobertas (intervalo de {low:pct} a {high:pct}; {overall:pct} entre todos os eventos)"
_PRECISION = (
    "Average precision is {precision:f3} against a prevalence of {prevalence:number}: {multiple:f1} times chance (interval {low:f2} to {high:f2}).",
    "A precisão média é de {precision:f3} para uma prevalência de {prevalence:number}: {multiple:f1} vezes o acaso (intervalo de {low:f2} a {high:f2}).",
)
_DUEL_EN = "AUROC {other:f3} against the score's {auroc:f3} (difference {difference:signed}, interval {low:signed} to {high:signed}), and average precision {other_precision:f3} against {precision:f3}."
_DUEL_PT = "AUROC de {other:f3} contra {auroc:f3} do score (diferença {difference:signed}, intervalo de {low:signed} a {high:signed}) e precisão média de {other_precision:f3} contra {precision:f3}."
_COVERAGE = (
    "The cut-off of {cutoff:number} flags {flagged:int} cases ({rate:pct}), and reaches {coverage:pct} of the groups with an event by the day of their first one (interval {low:pct} to {high:pct}); the same number of random flags would reach {random:pct}. It flags {first:pct} of the first events themselves.",
    "O ponto de corte de {cutoff:number} sinaliza {flagged:int} casos ({rate:pct}) e alcança {coverage:pct} dos grupos com evento até o dia do primeiro (intervalo de {low:pct} a {high:pct}); o mesmo número de alertas ao acaso alcançaria {random:pct}. Ele sinaliza {first:pct} dos próprios primeiros eventos.",
)
_TRANSFER = (
    "Fitted on “{origin}” and applied to “{target}”, the model reaches an AUROC of {auroc:f3}, against {within:f3} out of fold when fitted there (a difference of {drop:negated}, interval {high:negated} to {low:negated}).",
    "Ajustado em “{origin}” e aplicado a “{target}”, o modelo atinge AUROC de {auroc:f3}, contra {within:f3} em validação cruzada quando ajustado ali (diferença de {drop:negated}, intervalo de {high:negated} a {low:negated}).",
)
_COLLAPSE = (
    "The score's AUROC is {in_origin:f3} in “{origin}” and {in_target:f3} in “{target}”, where it keeps under {share:pct} of that separation.",
    "A AUROC do score é de {in_origin:f3} em “{origin}” e de {in_target:f3} em “{target}”, onde preserva menos de {share:pct} daquela separação.",
)
_WITHIN_CHANCE = (
    "With the number of directions allowed for, that may be chance.",
    "Considerado o número de sentidos comparados, isso pode ser acaso.",
)

MESSAGES = {
    "test.within_source": Message("Within source", "Desempenho intra-fonte"),
    "test.across_sources": Message("Across sources", "Validação entre fontes"),
    "test.ablation": Message("Ablation", "Ablação"),
    "test.list_composition": Message("List composition", "Composição da lista"),
    "test.prevalence": Message("Precision against prevalence", "Precisão contra a prevalência"),
    "test.challenger": Message("Challenger", "Comparação com desafiante"),
    "test.lead_time": Message("Lead time and coverage", "Antecedência e cobertura"),
    "question.within_source": Message(
        "Does the score still separate events among cases from the same source?",
        "O score ainda separa os eventos entre casos de uma mesma fonte?",
    ),
    "question.across_sources": Message(
        "Does what the score shows in one source carry over to the others?",
        "O que o score mostra em uma fonte se mantém nas outras?",
    ),
    "question.ablation": Message(
        "Does the separation go when the intended signal is masked?",
        "A separação desaparece quando o sinal pretendido é ocultado?",
    ),
    "question.list_composition": Message(
        "Does the score find new events, or only those already known?",
        "O score encontra eventos novos, ou só os já conhecidos?",
    ),
    "question.prevalence": Message(
        "Is average precision above that of a random ranking?",
        "A precisão média supera a de uma ordenação ao acaso?",
    ),
    "question.challenger": Message(
        "Does another score do better on the same cases?",
        "Outro score se sai melhor nos mesmos casos?",
    ),
    "question.lead_time": Message(
        "Are customers flagged by the day of their first event, more often than by chance?",
        "Os clientes são sinalizados até o dia do primeiro evento, mais do que seriam ao acaso?",
    ),
    "battery_is_gated": Message(
        "Not run, because the sample did not pass checks 1 and 2.",
        "Não executado, porque a amostra não passou nas verificações 1 e 2.",
    ),
    "lead_is_understated": Message(
        "A weighted sample may lack the earlier cases on which a group was first flagged, so its coverage and lead may be understated.",
        "Em uma amostra com pesos podem faltar os casos anteriores em que um grupo foi sinalizado pela primeira vez; a cobertura e a antecedência podem estar subestimadas.",
    ),
    "needs_source": Message(
        "Needs a source column, such as channel, country or acquirer: --source (in YAML, source among the columns).",
        "Exige uma coluna de fonte, como canal, país ou adquirente: --source (no YAML, source nas colunas).",
    ),
    "needs_ablated_score": Message(
        "Needs the same model's score with its intended signal masked: --ablated-score (in YAML, ablated_score among the columns).",
        "Exige o score do mesmo modelo com o sinal pretendido ocultado: --ablated-score (no YAML, ablated_score nas colunas).",
    ),
    "needs_history_or_similarity": Message(
        "Needs each case's group and date (supply {flags}), or a similarity column.",
        "Exige o grupo e a data de cada caso (informe {flags}), ou uma coluna de similaridade.",
    ),
    "needs_challenger": Message(
        "Needs another score for the same cases: --challenger (in YAML, challenger_scores among the columns).",
        "Exige outro score para os mesmos casos: --challenger (no YAML, challenger_scores nas colunas).",
    ),
    "needs_history_and_cutoff": Message(
        "Needs each case's group and date, and the cut-off in use (in YAML, cutoff under operating). Supply {flags}.",
        "Exige o grupo e a data de cada caso e o ponto de corte em uso (no YAML, cutoff em operating). Informe {flags}.",
    ),
    "blank_in_test": Message(
        "Cases with a blank “{column}”, left out of the figures that need it: {rows:int}.",
        "Casos com “{column}” em branco, fora das medidas que dependem dessa coluna: {rows:int}.",
    ),
    "blank_trivial_signal": Message(
        "Cases left out for a blank amount or date, which the model needs: {rows:int}.",
        "Casos deixados de fora por terem em branco o valor ou a data, de que o modelo depende: {rows:int}.",
    ),
    "test_is_thin": Message(
        "The cases that have this test's columns hold too few events or non-events: {count:int}, and it needs {minimum:int} of each.",
        "Os casos que têm as colunas deste teste trazem poucos eventos ou não eventos: {count:int}, e são necessários {minimum:int} de cada.",
    ),
    "no_separation": Message(
        "The score's AUROC of {auroc:f3} (interval {low:f3} to {high:f3}) is not clearly over 0.5, so there is no separation to take a share of.",
        "A AUROC do score, de {auroc:f3} (intervalo de {low:f3} a {high:f3}), não fica claramente acima de 0,5: não há separação da qual medir uma parcela.",
    ),
    "other_score_inverted": Message(
        "“{column}” has an AUROC of {auroc:f3}, clearly under 0.5, so it may be inverted. It must run in the same direction as the score.",
        "“{column}” tem AUROC de {auroc:f3}, claramente abaixo de 0,5, e pode estar invertido. Ele precisa ter o mesmo sentido do score.",
    ),
    "one_source": Message(
        "“{column}” holds fewer than two sources, so there is nothing to compare.",
        "“{column}” tem menos de duas fontes, e não há o que comparar.",
    ),
    "within_source_held": _joined(_WITHIN, _AT_LEAST),
    "within_source_unsure": _joined(_WITHIN, _MAYBE_UNDER),
    "within_source_failed": _joined(
        _WITHIN,
        (
            "That is under the policy's {limit:pct}: the score owes its AUROC to telling the sources apart.",
            "Isso fica abaixo dos {limit:pct} da política: o score deve sua AUROC à distinção entre as fontes.",
        ),
    ),
    "source_alone": Message(
        "The source's event rate alone, with no score, reaches an AUROC of {auroc:f3}.",
        "Sozinha, sem o score, a taxa de eventos da fonte atinge AUROC de {auroc:f3}.",
    ),
    "sources_of_events_only": Message(
        "Events in sources that hold no non-event, where the score cannot be told from the source: {events:int}.",
        "Eventos em fontes sem nenhum não evento, nas quais não se distingue o score da fonte: {events:int}.",
    ),
    "few_mixed_sources": Message(
        "The sources that hold both outcomes have too few of one: {count:int}, and the test needs {minimum:int}.",
        "As fontes que têm os dois desfechos trazem poucos casos de um deles: {count:int}, e o teste exige {minimum:int}.",
    ),
    "too_few_sources": Message(
        "Even with the small ones pooled, the {sources:int} sources do not make two with {minimum:int} events and non-events each.",
        "Mesmo agrupando as pequenas, as {sources:int} fontes não formam duas com {minimum:int} eventos e não eventos cada.",
    ),
    "sources_pooled": Message(
        "{sources:int} sources with under {minimum:int} events or non-events, or past the {most:int} largest, are pooled as “{name}”.",
        "{sources:int} fontes com menos de {minimum:int} eventos ou não eventos, ou fora das {most:int} maiores, foram agrupadas em “{name}”.",
    ),
    "sources_left_out": Message(
        "Left out, with under {minimum:int} events or non-events even when pooled: “{name}”.",
        "Fora da comparação, com menos de {minimum:int} eventos ou não eventos mesmo após o agrupamento: “{name}”.",
    ),
    "sources_compared": Message(
        "Directions that failed: {failures:int} of {directions:int}. The score's own AUROC runs from {low:f3} in “{weakest}” to {high:f3} in “{strongest}”.",
        "Sentidos que falharam: {failures:int} de {directions:int}. A AUROC do próprio score vai de {low:f3} em “{weakest}” a {high:f3} em “{strongest}”.",
    ),
    "transfer_held": _joined(
        (
            "No direction drops by more than the limit of {limit:f3}; this is the worst.",
            "Nenhum sentido cai mais que o limite de {limit:f3}; este é o pior.",
        ),
        _TRANSFER,
    ),
    "transfer_held_for_score": _joined(
        _TRANSFER,
        (
            "That is over the limit of {limit:f3}, but the score itself does alike in both ({in_origin:f3} and {in_target:f3}): what does not carry over is the rest of the fitted model.",
            "Isso passa do limite de {limit:f3}, mas o próprio score tem desempenho parecido nas duas ({in_origin:f3} e {in_target:f3}): o que não se transfere é o restante do modelo ajustado.",
        ),
    ),
    "transfer_unsure": _joined(
        _TRANSFER,
        (
            "That is over the limit of {limit:f3}, and the score's own AUROC differs too ({in_origin:f3} and {in_target:f3}). With the number of directions allowed for, one of these differences may be chance.",
            "Isso passa do limite de {limit:f3}, e a AUROC do próprio score também difere ({in_origin:f3} e {in_target:f3}). Considerado o número de sentidos comparados, uma dessas diferenças pode ser acaso.",
        ),
    ),
    "transfer_failed": _joined(
        _TRANSFER,
        (
            "That is over the limit of {limit:f3} and beyond chance, and the score's own AUROC differs too: {in_origin:f3} and {in_target:f3}.",
            "Isso passa do limite de {limit:f3} além do acaso, e a AUROC do próprio score também difere: {in_origin:f3} e {in_target:f3}.",
        ),
    ),
    "score_may_collapse": _joined(_COLLAPSE, _WITHIN_CHANCE),
    "score_collapses": _joined(
        _COLLAPSE,
        (
            "That is beyond chance: the result does not carry over.",
            "A diferença vai além do acaso: o resultado não se transfere.",
        ),
    ),
    "ablation_held": _joined(
        _ABLATED, ("The policy allows up to {limit:pct}.", "A política admite até {limit:pct}.")
    ),
    "ablation_unsure": _joined(
        _ABLATED,
        (
            "That is over the policy's {limit:pct}, but within chance of it.",
            "Isso passa dos {limit:pct} da política, mas a diferença pode ser acaso.",
        ),
    ),
    "ablation_failed": _joined(
        _ABLATED,
        (
            "That is over the policy's {limit:pct}: the model relies on a shortcut.",
            "Isso passa dos {limit:pct} da política: o modelo se apoia em um atalho.",
        ),
    ),
    "novel_cases_held": _joined(_NOVEL, _AT_LEAST),
    "novel_cases_unsure": _joined(_NOVEL, _MAYBE_UNDER),
    "novel_cases_failed": _joined(
        _NOVEL,
        (
            "That is under the policy's {limit:pct}: the score does little on what was not already known.",
            "Isso fica abaixo dos {limit:pct} da política: o score pouco faz no que ainda não era conhecido.",
        ),
    ),
    "few_novel_cases": Message(
        "The novel cases hold too few events or non-events for an AUROC: {count:int}, and it needs {minimum:int} of each.",
        "Os casos inéditos têm poucos eventos ou não eventos para uma AUROC: {count:int}, e são necessários {minimum:int} de cada.",
    ),
    "list_is_new": Message(
        _LISTED_EN + ", within the policy's {limit:pct}.",
        _LISTED_PT + ", dentro dos {limit:pct} da política.",
    ),
    "list_is_rediscovery": Message(_LISTED_EN + ".", _LISTED_PT + "."),
    "few_listed_events": Message(
        "The top {top:pct} by score holds too few events to tell its composition: {events:int}.",
        "Os {top:pct} de maior score têm poucos eventos para se avaliar a composição: {events:int}.",
    ),
    "listed_under_floor": Message(
        "{share:pct} of the listed events have a similarity under the floor of {floor:number}, where the model extrapolates.",
        "{share:pct} dos eventos da lista têm similaridade abaixo do piso de {floor:number}, onde o modelo extrapola.",
    ),
    "rediscovery_by_history": Message(
        "A case counts as a rediscovery when its group had an event on an earlier day.",
        "Um caso conta como redescoberta quando seu grupo teve evento em um dia anterior.",
    ),
    "rediscovery_by_similarity": Message(
        "A case counts as a rediscovery when its similarity to the training set is over the ceiling of {ceiling:number}.",
        "Um caso conta como redescoberta quando sua similaridade ao conjunto de treino passa do teto de {ceiling:number}.",
    ),
    "prevalence_held": _joined(_PRECISION),
    "prevalence_unsure": _joined(
        _PRECISION,
        (
            "The score ranks better than chance, but too few events reach the top to measure this.",
            "O score ordena melhor que o acaso, mas poucos eventos chegam ao topo para medir isto.",
        ),
    ),
    "prevalence_failed": _joined(
        _PRECISION,
        (
            "The interval does not clear 1, which is what a random ranking gets.",
            "O intervalo não supera 1, que é o resultado de uma ordenação ao acaso.",
        ),
    ),
    "challenger_is_better": Message(
        "The challenger “{column}” is better: " + _DUEL_EN,
        "O desafiante “{column}” é melhor: " + _DUEL_PT,
    ),
    "challenger_may_be_better": Message(
        "The challenger “{column}” leads, but by too little for the number of challengers and of groups with events: "
        + _DUEL_EN,
        "O desafiante “{column}” está à frente, mas por pouco diante do número de desafiantes e de grupos com eventos: "
        + _DUEL_PT,
    ),
    "challenger_is_level": Message(
        "The challenger “{column}” is not shown to be better: " + _DUEL_EN,
        "Não se demonstra que o desafiante “{column}” seja melhor: " + _DUEL_PT,
    ),
    "challenger_is_worse": Message(
        "The challenger “{column}” has the lower AUROC: " + _DUEL_EN.removeprefix("AUROC "),
        "O desafiante “{column}” tem a menor AUROC: " + _DUEL_PT.removeprefix("AUROC de "),
    ),
    "coverage_held": _joined(_COVERAGE),
    "first_events_held": _joined(
        _COVERAGE,
        (
            "Coverage is not clearly better than random, but the share of first events is.",
            "A cobertura não supera claramente o acaso, mas a parcela de primeiros eventos, sim.",
        ),
    ),
    "coverage_unsure": _joined(
        _COVERAGE,
        (
            "Neither is clearly better than random, but at this rate there are too few groups to tell.",
            "Nenhuma das medidas supera claramente o acaso, mas, com essa taxa de alertas, há poucos grupos para concluir.",
        ),
    ),
    "coverage_failed": _joined(
        _COVERAGE,
        (
            "Neither is clearly better than random, on enough groups for a modest score to show.",
            "Nenhuma das medidas supera claramente o acaso, e há grupos suficientes para que um score modesto se destacasse.",
        ),
    ),
    "lead_and_coverage": Message(
        "{never_flagged:int} of {groups:int} groups with an event ({share:pct}) had no flag by that day. Among the others, the median lead of the first flag, in days, is {median:number}; those flagged before that day number {flagged_earlier:int}.",
        "{never_flagged:int} de {groups:int} grupos com evento ({share:pct}) não tiveram alerta até aquele dia. Nos demais, a antecedência mediana do primeiro alerta, em dias, é de {median:number}; os sinalizados antes daquele dia somam {flagged_earlier:int}.",
    ),
    "no_coverage": Message(
        "None of the {groups:int} groups with an event had a flag by that day, so there is no lead time.",
        "Nenhum dos {groups:int} grupos com evento teve alerta até aquele dia, e não há antecedência a medir.",
    ),
}
