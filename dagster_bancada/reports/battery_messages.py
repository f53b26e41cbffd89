"""The labels of the falsification tests' figures."""

from dagster_bancada.text import Message

MESSAGES = {
    "figure.auroc": Message("The score's AUROC", "AUROC do score"),
    "figure.within_auroc": Message("AUROC within sources", "AUROC dentro das fontes"),
    "figure.kept": Message("Separation kept", "Separação mantida"),
    "figure.ablated_auroc": Message("Ablated AUROC", "AUROC após a ablação"),
    "figure.rediscovered": Message("Rediscoveries in the list", "Redescobertas na lista"),
    "figure.under_floor": Message("Under the similarity floor", "Abaixo do piso de similaridade"),
    "figure.novel_auroc": Message("AUROC on novel cases", "AUROC nos casos inéditos"),
    "figure.average_precision": Message("Average precision", "Precisão média"),
    "figure.prevalence": Message("Prevalence", "Prevalência"),
    "figure.multiple": Message("Multiple of chance", "Múltiplo do acaso"),
    "figure.groups": Message("Groups with an event", "Grupos com evento"),
    "figure.never_flagged": Message("Not flagged in time", "Não sinalizados a tempo"),
    "figure.coverage": Message("Coverage", "Cobertura"),
    "figure.random_coverage": Message(
        "Coverage of random flags", "Cobertura de sinalizações ao acaso"
    ),
    "figure.first_events_flagged": Message("First events flagged", "Primeiros eventos sinalizados"),
    "lead_days_are": Message(
        "Among the groups flagged in time, the lead in days has a median of {median:number} and quartiles of {lower_quartile:number} and {upper_quartile:number}.",
        "Entre os grupos sinalizados a tempo, a antecedência em dias tem mediana de {median:number} e quartis de {lower_quartile:number} e {upper_quartile:number}.",
    ),
    "sources_not_shown": Message(
        "Smaller sources not listed: {count:int}.", "Fontes menores não listadas: {count:int}."
    ),
    "own_cutoff_error": Message(
        "Balanced error at its own cut-off", "Erro balanceado no próprio corte"
    ),
    "direction_of_transfer": Message("Fitted on → applied to", "Ajustado em → aplicado a"),
    "carried_auroc": Message("AUROC carried over", "AUROC transferida"),
    "carried_cutoff_error": Message(
        "Balanced error at the carried cut-off", "Erro balanceado no corte transferido"
    ),
    "corrected_p": Message("p (Holm)", "p (Holm)"),
    "pair_of_sources": Message("Pair of sources", "Par de fontes"),
    "asymmetry": Message("Asymmetry", "Assimetria"),
    "the_score": Message("The score", "O score"),
    "the_challenger": Message("The challenger", "O desafiante"),
    "difference": Message("Challenger less score", "Desafiante menos score"),
    "capture_in_top": Message(
        "Events captured in the top {share:pct}", "Eventos capturados nos {share:pct} do topo"
    ),
    "worst_directions": Message("The worst directions", "Os piores sentidos"),
    "own_model_auroc": Message(
        "AUROC of its own model, out of fold", "AUROC do próprio modelo, em validação cruzada"
    ),
    "figure.source_alone_auroc": Message(
        "AUROC of the source alone, out of fold", "AUROC da fonte sozinha, em validação cruzada"
    ),
    "mean_change": Message("Mean change", "Variação média"),
    "transfer_explained": Message(
        "The change is the AUROC of the model carried over less that of the target's own model, so a negative one is a loss. The asymmetry is the change from the first source to the second less the change on the way back.",
        "A variação é a AUROC do modelo transferido menos a do modelo próprio do destino; se negativa, é uma perda. A assimetria é a variação da primeira fonte para a segunda menos a variação na volta.",
    ),
    "every_direction": Message(
        "The change in every direction, fitted on the row's source and applied to the column's (✗ failed, ? inconclusive)",
        "A variação em cada sentido, com ajuste na fonte da linha e aplicação na da coluna (✗ falhou, ? inconclusivo)",
    ),
    "worst_pairs": Message("The pairs that lose most", "Os pares que mais perdem"),
}
