"""What the eight checks find."""

from .message import Message

_GAIN_EN = "The score adds {gain:signed} AUROC to the trivial signals, out of fold (interval {low:signed} to {high:signed})"
_GAIN_PT = "O score soma {gain:signed} de AUROC aos sinais triviais, em validação cruzada (intervalo de {low:signed} a {high:signed})"
_DROP_EN = "from {earlier:f3} to {later:f3} (a drop of {drop:f3}, interval {low:f3} to {high:f3})"
_DROP_PT = "de {earlier:f3} para {later:f3} (queda de {drop:f3}, intervalo de {low:f3} a {high:f3})"
_CHANGE_EN = "from {earlier:f3} to {later:f3} (a change of {drop:negated}, interval {high:negated} to {low:negated})"
_CHANGE_PT = "de {earlier:f3} para {later:f3} (variação de {drop:negated}, intervalo de {high:negated} a {low:negated})"
_UNEQUAL_EN = "Their weights are unequal, so they carry the evidence of {count:int}, and {minimum:int} are needed."
_UNEQUAL_PT = "Como os pesos são desiguais, a evidência equivale à de {count:int}, e são necessários {minimum:int}."

MESSAGES = {
    "no_declaration": Message(
        "Nobody has declared that the sample is free of selection bias, that is, not just the cases that this score sent to review. If it is, name who declares it: --declare-no-selection-bias NAME (in YAML, no_selection_bias_declared_by; in Python, declared_by).",
        "Ninguém declarou que a amostra está livre de viés de seleção, isto é, que ela não contém apenas os casos que este score enviou para revisão. Se estiver, indique quem declara: --declare-no-selection-bias NOME (no YAML, no_selection_bias_declared_by; em Python, declared_by).",
    ),
    "too_few_effective_cases": Message(
        "Too few effective cases among the {rows:int} rows. " + _UNEQUAL_EN,
        "Poucos casos efetivos nas {rows:int} linhas. " + _UNEQUAL_PT,
    ),
    "too_few_effective_events": Message(
        "Too few effective events among the {rows:int} rows that hold one. " + _UNEQUAL_EN,
        "Poucos eventos efetivos nas {rows:int} linhas com evento. " + _UNEQUAL_PT,
    ),
    "too_few_effective_groups": Message(
        "Too few effective groups among the {rows:int} that hold events. " + _UNEQUAL_EN,
        "Poucos grupos efetivos entre os {rows:int} que têm eventos. " + _UNEQUAL_PT,
    ),
    "no_rows": Message("The month has no rows.", "O mês não tem nenhuma linha."),
    "no_events": Message(
        "None of the {cases:int} cases is an event. Check the outcome column and its labels.",
        "Nenhum dos {cases:int} casos é evento. Confira a coluna de desfecho e seus rótulos.",
    ),
    "only_events": Message(
        "All {cases:int} cases are events. The sample must hold the non-events too.",
        "Todos os {cases:int} casos são eventos. A amostra precisa trazer também os não eventos.",
    ),
    "constant_score": Message(
        "All {cases:int} cases have the same score. Check the scoring job and the score column.",
        "Os {cases:int} casos têm o mesmo score. Confira a rotina de pontuação e a coluna de score.",
    ),
    "repeated_ids": Message(
        "Rows that repeat another row's case id: {rows:int}. Look for a join or an export that duplicates cases.",
        "Linhas que repetem o identificador de outro caso: {rows:int}. Procure uma junção ou exportação que duplique casos.",
    ),
    "too_many_rows_left_out": Message(
        "{share:pct} of the rows ({left_out:int}) cannot be used, over the limit of {limit:pct}: {without_score:int} with no score and {without_outcome:int} with no outcome.",
        "{share:pct} das linhas ({left_out:int}) não podem ser usadas, acima do limite de {limit:pct}: {without_score:int} sem score e {without_outcome:int} sem desfecho.",
    ),
    "too_many_events_left_out": Message(
        "{share:pct} of the events ({left_out:int}) have no score, over the limit of {limit:pct}. Leaving them out would flatter the score.",
        "{share:pct} dos eventos ({left_out:int}) não têm score, acima do limite de {limit:pct}. Deixá-los de fora favoreceria o score.",
    ),
    "too_few_cases": Message(
        "Too few cases: {count:int}, and the policy asks for {minimum:int}.",
        "Poucos casos: {count:int}, e a política pede {minimum:int}.",
    ),
    "too_few_events": Message(
        "Too few events: {count:int}, and the policy asks for {minimum:int}.",
        "Poucos eventos: {count:int}, e a política pede {minimum:int}.",
    ),
    "too_few_groups": Message(
        "Too few groups hold events: {count:int}, and the method needs {minimum:int}.",
        "Poucos grupos têm eventos: {count:int}, e o método exige {minimum:int}.",
    ),
    "sample_is_enough": Message(
        "{cases:int} cases, with {events:int} events in {groups:int} groups.",
        "{cases:int} casos, com {events:int} eventos em {groups:int} grupos.",
    ),
    "month_is_usable": Message(
        "The month is usable. Cases: {cases:int}; events: {events:int}.",
        "O mês pode ser usado. Casos: {cases:int}; eventos: {events:int}.",
    ),
    "null_mean_moved": Message(
        "With shuffled labels the AUROC averages {mean:f3}, more than {tolerance:f2} from 0.50: the scoring pipeline sees the labels.",
        "Com os rótulos embaralhados, a AUROC média é {mean:f3}, a mais de {tolerance:f2} de 0,50: a rotina de pontuação enxerga os rótulos.",
    ),
    "null_mean_rescored": Message(
        "Re-run on shuffled labels, the pipeline averages an AUROC of {mean:f3}, and no leakage probe fired.",
        "Reexecutada com rótulos embaralhados, a rotina tem AUROC média de {mean:f3}, e nenhuma sonda de vazamento disparou.",
    ),
    "null_mean_fixed_score": Message(
        "No leakage probe fired. Shuffled labels average {mean:f3}; on a fixed score that tests only the bench, not the scoring pipeline.",
        "Nenhuma sonda de vazamento disparou. Rótulos embaralhados dão média de {mean:f3}; com score fixo, isso testa só a bancada, não a rotina de pontuação.",
    ),
    "no_probe_fired": Message("No leakage probe fired.", "Nenhuma sonda de vazamento disparou."),
    "scored_after_outcome": Message(
        "Rows scored after their outcome was known: {rows:int}.",
        "Linhas pontuadas depois de conhecido o desfecho: {rows:int}.",
    ),
    "implausible_auroc": Message(
        "An AUROC of {auroc:f3} is too good to believe (the limit is {limit:f3}). The score probably holds the outcome.",
        "Uma AUROC de {auroc:f3} é boa demais para ser verdade (o limite é {limit:f3}). O score provavelmente contém o desfecho.",
    ),
    "control_recovered": Message(
        "A planted AUROC of {target:f2} was recovered as {recovered:f3}.",
        "Uma AUROC plantada de {target:f2} foi recuperada como {recovered:f3}.",
    ),
    "control_missed": Message(
        "A planted AUROC of {target:f2} came back as {recovered:f3}, and every interval missed it.",
        "Uma AUROC plantada de {target:f2} voltou como {recovered:f3}, e nenhum intervalo a conteve.",
    ),
    "control_is_precise": Message(
        "The control's interval is {width:f3} wide, within the limit of {limit:f3}.",
        "O intervalo do controle tem largura de {width:f3}, dentro do limite de {limit:f3}.",
    ),
    "control_too_wide": Message(
        "The control's interval is {width:f3} wide, over the limit of {limit:f3}.",
        "O intervalo do controle tem largura de {width:f3}, acima do limite de {limit:f3}.",
    ),
    "beyond_chance": Message(
        "An AUROC of {auroc:f3} is beyond what shuffled labels reach (p = {p:f3}).",
        "A AUROC de {auroc:f3} supera a de rótulos embaralhados (p = {p:f3}).",
    ),
    "within_chance": Message(
        "An AUROC of {auroc:f3} is no better than shuffled labels reach (p = {p:f3}).",
        "A AUROC de {auroc:f3} não supera a de rótulos embaralhados (p = {p:f3}).",
    ),
    "gain_is_enough": Message(f"{_GAIN_EN}.", f"{_GAIN_PT}."),
    "gain_too_small": Message(
        _GAIN_EN + ", under the minimum of {minimum:f3}.",
        _GAIN_PT + ", abaixo do mínimo de {minimum:f3}.",
    ),
    "gain_reaches_zero": Message(
        f"{_GAIN_EN}, which may be nothing.", f"{_GAIN_PT}, o que pode ser zero."
    ),
    "gain_unmeasured": Message(
        "The gain was not measured: the cases with an amount and a date hold {count:int} of the rarer outcome, and {minimum:int} are needed.",
        "O ganho não foi medido: os casos com valor e data têm {count:int} do desfecho mais raro, e são necessários {minimum:int}.",
    ),
    "bands_agree": Message(
        "The AUROC ranges {range:f3} across amount bands, within the limit of {limit:f3}.",
        "A amplitude da AUROC entre faixas de valor é {range:f3}, dentro do limite de {limit:f3}.",
    ),
    "bands_differ": Message(
        "The AUROC ranges {range:f3} across amount bands, over the limit of {limit:f3} (p = {p:f3}).",
        "A amplitude da AUROC entre faixas de valor é {range:f3}, acima do limite de {limit:f3} (p = {p:f3}).",
    ),
    "bands_may_differ": Message(
        "Stability is not established: the AUROC ranges {range:f3} across amount bands, over the limit of {limit:f3}, but chance could explain it (p = {p:f3}).",
        "A estabilidade não ficou demonstrada: a amplitude da AUROC entre faixas de valor é {range:f3}, acima do limite de {limit:f3}, mas o acaso pode explicá-la (p = {p:f3}).",
    ),
    "too_few_bands": Message(
        "Stability was not measured: fewer than two amount bands hold {minimum:int} events and {minimum:int} non-events.",
        "A estabilidade não foi medida: menos de duas faixas de valor têm {minimum:int} eventos e {minimum:int} não eventos.",
    ),
    "one_band": Message(
        "Stability was not measured: the amounts are all equal or blank, so there are no bands to compare.",
        "A estabilidade não foi medida: os valores são todos iguais ou estão em branco, e não há faixas a comparar.",
    ),
    "no_amount_column": Message(
        "Stability across amounts was not checked: no amount column is mapped.",
        "A estabilidade entre faixas de valor não foi verificada: não há coluna de valor mapeada.",
    ),
    "no_drop": Message(
        "The AUROC went " + _CHANGE_EN + ". It did not fall by more than the limit of {limit:f3}.",
        "A AUROC foi " + _CHANGE_PT + ". Ela não caiu mais que o limite de {limit:f3}.",
    ),
    "dropped": Message(
        "The AUROC fell " + _DROP_EN + ", past the limit of {limit:f3}.",
        "A AUROC caiu " + _DROP_PT + ", além do limite de {limit:f3}.",
    ),
    "may_have_dropped": Message(
        "Decay is not ruled out: the AUROC fell "
        + _CHANGE_EN
        + ", but the interval includes zero.",
        "A degradação não está descartada: a AUROC caiu "
        + _CHANGE_PT
        + ", mas o intervalo inclui o zero.",
    ),
    "period_is_thin": Message(
        "Decay was not measured: one period holds {count:int} of the rarer outcome, and {minimum:int} are needed.",
        "A degradação não foi medida: um dos períodos tem {count:int} do desfecho mais raro, e são necessários {minimum:int}.",
    ),
    "period_is_empty": Message(
        "Decay was not measured: the cases do not span two periods.",
        "A degradação não foi medida: os casos não cobrem dois períodos.",
    ),
    "no_date_column": Message(
        "Decay over time was not checked: no date column is mapped.",
        "A degradação temporal não foi verificada: não há coluna de data mapeada.",
    ),
    "repeated_rows": Message(
        "Rows that repeat another in every column that was read: {rows:int}, with {events:int} events. That is far more than chance explains. Look for a join or an export that duplicates cases; if the rows are distinct cases, map a case id.",
        "Linhas que repetem outra em todas as colunas lidas: {rows:int}, com {events:int} eventos. É muito mais do que o acaso explica. Procure uma junção ou exportação que duplique casos; se as linhas forem casos distintos, mapeie um identificador de caso.",
    ),
}
