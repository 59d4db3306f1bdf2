"""The paper's other classifiers. Each has `fit(rows, is_worm)` and `predict(rows)`."""

from collections.abc import Callable
from functools import partial

from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from wormsight.train.pixels.hoeffding import HoeffdingTree
from wormsight.train.pixels.rules import RuleList

_TREE = partial(DecisionTreeClassifier, criterion="entropy", random_state=0)
PEERS: dict[str, Callable] = {
    "DecisionTreeClassifier(max_features='log2')": partial(_TREE, max_features="log2"),
    "DecisionTreeClassifier(ccp_alpha=0.001)": partial(_TREE, ccp_alpha=0.001),
    "DecisionTreeClassifier(max_depth=1)": partial(_TREE, max_depth=1),
    "RandomForestClassifier": partial(RandomForestClassifier, random_state=0),
    "LogisticRegression": lambda: make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    "LinearSVC": lambda: make_pipeline(StandardScaler(), LinearSVC(dual=False)),
    "GaussianNB": GaussianNB,
    "Hoeffding tree": HoeffdingTree,
    "Rules from J48 leaves": RuleList,
}
