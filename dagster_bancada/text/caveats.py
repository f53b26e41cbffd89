"""What stands beside a verdict."""

from .message import Message

_MISSING = {
    "data_missing": (", with {events:int} more events", ", com {events:int} eventos a mais"),
    "cases_missing": ("", ""),
}
_PACES = {
    "": ("", ""),
    "_with_months": (
        "; {months:f1} more months at the current pace",
        "; mais {months:f1} meses no ritmo atual",
    ),
    "_within_a_month": ("; under a month at the current pace", "; menos de um mês no ritmo atual"),
}

MESSAGES = {
    **{
        code + pace: Message(
            "Data missing: about {cases:int} more cases" + events[0] + time[0] + ".",
            "Dados que faltam: cerca de {cases:int} casos a mais" + events[1] + time[1] + ".",
        )
        for code, events in _MISSING.items()
        for pace, time in _PACES.items()
    },
    "declined": Message(
        "Of the riskiest {top_share:pct} of the cases (from a score of {from_score:number}), {blank_share:pct} have no outcome: {rows:int} rows. They look declined because of this score, so every figure here, with its interval, describes only the cases that were let through. With their outcomes the AUROC could be anywhere from {lowest_auroc:f3} to {highest_auroc:f3}. To measure it, let a small random control group through and give it a weight, as “Samples that are not the whole” in the manual shows.",
        "Dos {top_share:pct} de casos de maior risco (a partir do score {from_score:number}), {blank_share:pct} não têm desfecho: {rows:int} linhas. Parecem ter sido recusados por causa deste score; por isso, todos os números aqui, com seus intervalos, descrevem apenas os casos aprovados. Com esses desfechos, a AUROC poderia ficar entre {lowest_auroc:f3} e {highest_auroc:f3}. Para medi-la, aprove um pequeno grupo de controle aleatório e dê a ele um peso, como mostra a página do manual sobre amostras parciais (samples.md).",
    ),
    "control_group": Message(
        "From a score of {from_score:number}, {rows:int} rows have no outcome. The weighted rows among those scores stand for {known_cases:int} cases, and were taken as their control group. The figures hold if that group was drawn at random.",
        "A partir do score {from_score:number}, {rows:int} linhas não têm desfecho. As linhas com peso nessa faixa representam {known_cases:int} casos e foram tomadas como seu grupo de controle. Os números valem se esse grupo foi sorteado.",
    ),
    "thin_control_group": Message(
        "The highest scores rest on a control group that is too small (rows: {rows:int}; events: {events:int}). The score may be better than these figures, and their intervals may not reach the truth. Use a longer period or a larger control group.",
        "Os maiores scores dependem de um grupo de controle pequeno demais (linhas: {rows:int}; eventos: {events:int}). O score pode ser melhor do que estes números indicam, e os intervalos podem não conter o valor verdadeiro. Use um período mais longo ou um grupo de controle maior.",
    ),
    "weighted": Message(
        "The sample is weighted: its {rows:int} rows stand for {cases:int} cases, and its {event_rows:int} rows with an event for {events:int} events. They carry the evidence of {effective:int} events.",
        "A amostra tem pesos: suas {rows:int} linhas representam {cases:int} casos, e suas {event_rows:int} linhas com evento representam {events:int} eventos. A evidência equivale à de {effective:int} eventos.",
    ),
    "weightless_rows": Message(
        "Rows of weight 0, which stand for no case and were not used: {rows:int}.",
        "Linhas de peso 0, que não representam nenhum caso e não foram usadas: {rows:int}.",
    ),
    "maybe_inverted": Message(
        "An AUROC of {auroc:f3} is clearly under 0.5, so the score may be inverted. If lower means riskier, declare it: --lower-is-riskier, or higher_is_riskier: false among the columns.",
        "A AUROC de {auroc:f3} fica claramente abaixo de 0,5: o score pode estar invertido. Se menor significa mais risco, declare: --lower-is-riskier, ou higher_is_riskier: false nas colunas.",
    ),
    "maybe_confidence": Message(
        "The score runs from a half to one and is lower for events, so it may be the model's confidence in whichever class it predicted. Reversing such a score does not mend it: export the probability of the event instead. If it is the probability of a non-event, it needs --lower-is-riskier, or higher_is_riskier: false among the columns.",
        "O score vai de meio a um e é menor nos eventos: pode ser a confiança do modelo na classe que ele previu, qualquer que seja. Inverter um score assim não resolve: exporte a probabilidade do evento. Se ele é a probabilidade de não haver evento, precisa de --lower-is-riskier, ou higher_is_riskier: false nas colunas.",
    ),
    "wide_interval": Message(
        "The score's own interval is {width:f3} wide, over the policy's {limit:f3}.",
        "O intervalo do próprio score tem largura de {width:f3}, acima dos {limit:f3} da política.",
    ),
    "independence_assumed": Message(
        "No group column is mapped, so the intervals assume independence between cases. With repeat customers they run narrow.",
        "Não há coluna de grupo mapeada, e os intervalos supõem independência entre os casos. Com clientes recorrentes, ficam estreitos demais.",
    ),
    "few_groups": Message(
        "Few groups hold events ({groups:int}), so the intervals run narrow.",
        "Poucos grupos têm eventos ({groups:int}), e os intervalos tendem a ficar estreitos demais.",
    ),
    "resamples_dropped": Message(
        "Resamples dropped because they held one outcome only: {resamples:int}.",
        "Reamostragens descartadas por terem um só desfecho: {resamples:int}.",
    ),
    "rows_left_out": Message(
        "Rows left out: {rows:int} ({without_score:int} with no score, {without_outcome:int} with no outcome).",
        "Linhas deixadas de fora: {rows:int} ({without_score:int} sem score, {without_outcome:int} sem desfecho).",
    ),
    "blank_groups": Message(
        "Cases with a blank group, each taken as a group of its own: {rows:int}.",
        "Casos com grupo em branco, cada um tratado como grupo próprio: {rows:int}.",
    ),
    "blank_amounts": Message(
        "Cases with a blank amount, left out of the figures that need one: {rows:int}.",
        "Casos com valor em branco, fora das medidas que dependem dele: {rows:int}.",
    ),
    "blank_dates": Message(
        "Cases with a blank date, left out of the figures that need one: {rows:int}.",
        "Casos com data em branco, fora das medidas que dependem dela: {rows:int}.",
    ),
    "overwritten_score": Message(
        "One score value holds {events:int} events ({share:pct} of them) and no non-event. It may have been overwritten after the outcome.",
        "Um único valor de score reúne {events:int} eventos ({share:pct} do total) e nenhum não evento. Ele pode ter sido sobrescrito depois do desfecho.",
    ),
    "scored_on_outcome_day": Message(
        "Rows scored on the day of their outcome, which has no time of day to settle the order: {rows:int}.",
        "Linhas pontuadas no dia do desfecho, que não traz horário para definir a ordem: {rows:int}.",
    ),
    "no_trivial_signals": Message(
        "With no amount and no group, the gain is measured against chance alone.",
        "Sem valor e sem grupo, o ganho é medido apenas contra o acaso.",
    ),
    "bands_merged": Message(
        "Many amounts are equal, so the quartiles were merged into {bands:int} bands.",
        "Muitos valores são iguais, e os quartis foram fundidos em {bands:int} faixas.",
    ),
    "bands_unmeasured": Message(
        "Amount bands left unmeasured, with fewer than {minimum:int} events or non-events: {bands:int}.",
        "Faixas de valor não medidas, com menos de {minimum:int} eventos ou não eventos: {bands:int}.",
    ),
    "rounds_not_counted": Message(
        "Rounds were not counted: nothing records whether other settings were tried on this sample.",
        "As rodadas não foram contadas: nada registra se outras configurações foram tentadas nesta amostra.",
    ),
    "no_interval_invalid": Message(
        "No interval is given, because the sample is invalid. The AUROC describes only these rows.",
        "Nenhum intervalo é dado, pois a amostra é inválida. A AUROC descreve apenas estas linhas.",
    ),
    "no_interval_few_groups": Message(
        "No interval is given: one needs at least {minimum:int} groups with events and {minimum:int} non-events. The AUROC describes only these rows, and may be far from the truth.",
        "Nenhum intervalo é dado: são necessários ao menos {minimum:int} grupos com eventos e {minimum:int} não eventos. A AUROC descreve apenas estas linhas e pode estar longe da verdadeira.",
    ),
    "no_interval_no_variation": Message(
        "No interval is given: every event ranks alike in this sample, so the sample cannot show how uncertain the AUROC is.",
        "Nenhum intervalo é dado: todos os eventos ocupam a mesma posição nesta amostra, que por isso não mostra a incerteza da AUROC.",
    ),
    "stray_dates": Message(
        "Cases dated far from all the others, left out of the figures that need a date: {rows:int}, such as {days}. Correct these dates at the source.",
        "Casos com data muito distante das demais, fora das medidas que dependem de data: {rows:int}, como {days}. Corrija essas datas na origem.",
    ),
    "score_code": Message(
        "{rows:int} cases have a score far outside the rest ({scores:code}), and were ranked by it. If it stands for a case that was not scored, declare it: --missing-score, or missing_scores in YAML.",
        "{rows:int} casos têm um score muito distante dos demais ({scores:code}) e foram ordenados por ele. Se ele indica um caso sem score, declare-o: --missing-score, ou missing_scores no YAML.",
    ),
    "some_repeated_rows": Message(
        "Rows that repeat another in every column that was read, more than chance explains: {rows:int}. They were kept. Map a case id to tell copies from distinct cases.",
        "Linhas que repetem outra em todas as colunas lidas, mais do que o acaso explica: {rows:int}. Elas foram mantidas. Mapeie um identificador de caso para distinguir cópias de casos distintos.",
    ),
}
