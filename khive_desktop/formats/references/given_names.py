"""Common given names that are seldom family names. They tell "Ana Ruiz, Tom Weber" from "Soto Vargas, Elena Maria"."""

from khive_desktop.model.text import folded

_NAMES = """
    aaron adriana agnes ahmet aisha akira alan alberto alejandra alejandro alessandra alessandro alex alexandra alexei
    alfredo alice alicia alison amanda amelia amir amit amy ana anders andre andrea andreas andrei andres andrew andrzej
    andy angela anil anita anja ann anna anne anthony antoine antonia antonio astrid barbara beatriz ben bernd beth
    betty bill birgit bjorn bob brenda brian bruce camille carl carla carlo carlos carmen carol carolina caroline
    catherine cecilia charles charlotte chiara chloe chris christian christina christine christoph christopher claire
    clara claude claudia claudio cristina cynthia dan daniel daniela dave david deborah debra deepak denise dennis diana
    diane diego dieter dirk dmitri dmitry donald donna dorothy eduardo edward elena elisa elisabeth elizabeth ellen
    emily emma enrique eric erik erika erin eva fabio fatima federico felipe fernanda fernando fiona francesca francesco
    francisco francois frank fred gabriel gabriela gary geoffrey george gerhard giorgio giovanni giulia giuseppe greg
    gregory guillaume guillermo gustavo hanna hannah hans harold harry heather heinz helen helena helmut henri henrik
    hiroshi hugo ian ignacio igor ines ingrid irene irina isabel isabelle ivan jack jacques jaime james jan jane janet
    jason javier jean jeff jeffrey jennifer jenny jens jeremy jessica jesus jill jim joan joanna joao joe johan johanna
    johannes john jon jonas jonathan jorge jose josef joseph joshua juan judith judy julia julie julien julio jurgen
    justin karen karin karl kate katherine kathleen kathryn katie keith ken kenji kenneth kevin klaus kurt larry lars
    laura lauren lena leonardo linda lisa liz luca lucia lucy luigi luis luisa luiz lukas magdalena manuel manuela marc
    marcelo marco margaret maria marie marina mario mark markus marta martha mary massimo matt matteo matthew matthias
    max megan melissa michael michel michele michelle miguel mike monica monika nancy natalia natalie nathan neil
    nicholas nick nicole niels nikolai nils nina nora ola olga olivia olivier omar oscar pablo pamela paola paolo
    patricia patrick paul paula paulo pavel pedro per peter petra philip philippe pierre pieter piotr priya rachel
    rafael rahul rajesh ralf ralph raul rebecca ricardo richard rita rob robert roberto roger ronald rui ruth sabine
    sally sam samuel sandra sanjay sara sarah sean sebastian sergei sergey sergio sharon silvia sofia sonia sophia
    sophie stefan stefano stephanie stephen steve steven sue susan susana susanne sven takashi tatiana teresa thomas tim
    timothy tobias todd tom tomas tony ulrich ursula uwe valentina valerie vanessa vera veronica victor victoria vijay
    vladimir wendy willem william wolfgang xavier yann yoshua yuki yuri zoe
"""
_GIVEN_NAMES = frozenset(_NAMES.split())


def is_given_name(word: str) -> bool:
    """Of "Jean-Luc", the first part counts."""
    return folded(word).partition("-")[0] in _GIVEN_NAMES
