"""The app's colours and its style sheet."""

BACKGROUND, PANEL, CONTROL, LINE = "#16191e", "#23272e", "#363c46", "#4a5260"
TEXT, QUIET, ACCENT = "#eceff3", "#a3adba", "#2b74c9"
GOOD, DOUBT, BAD = "#5fd39b", "#ffb84d", "#ff5c5c"
# Okabe and Ito's colours, brightened, without the reds: those mark excluded worms.
DISTINCT = ("#46c8ff", "#faeb3c", "#00d78c", "#ff96e1", "#8c96ff", "#ffaf00")
BOUNDARY, SEED = "#ff4fd8", "#3dff6e"

STYLE = f"""
QWidget {{ background: {PANEL}; color: {TEXT}; font-size: 13px; }}
QWidget:disabled {{ color: #737c89; }}
QLabel, QCheckBox, QRadioButton, QSlider, #clear {{ background: transparent; }}
#page, #page .QWidget, QTextBrowser {{ background: {BACKGROUND}; }}
#page #bare {{ background: transparent; }}
#title {{ font-size: 22px; }}
#notice {{ font-size: 17px; }}
#heading {{ font-weight: bold; padding-top: 6px; qproperty-indent: 0; }}
#strong {{ font-weight: bold; }}
#card {{ background: {PANEL}; border-radius: 6px; }}
#quiet {{ color: {QUIET}; }}
#warning {{ color: {DOUBT}; }}
QPushButton {{ background: {CONTROL}; border: none; border-radius: 4px; padding: 5px 8px; }}
QPushButton:hover {{ background: {LINE}; }}
QPushButton:checked, #primary, #chosen {{ background: {ACCENT}; }}
#primary {{ font-weight: bold; padding: 8px; }}
QPushButton:disabled, #primary:disabled {{ background: #2b3038; }}
QPushButton[keyed="true"] {{ text-align: left; }}
#step {{ background: transparent; padding: 8px 13px; font-size: 14px; }}
#step:checked {{ background: {ACCENT}; }}
#step::menu-indicator {{ image: none; }}
QMenu {{ border: 1px solid {LINE}; padding: 4px; }}
QMenu::item {{ padding: 6px 16px; }}
QMenu::item:selected {{ background: {ACCENT}; }}
QLineEdit, QComboBox, QPlainTextEdit {{
    background: {BACKGROUND}; border: 1px solid {LINE}; border-radius: 3px; padding: 3px 5px;
    selection-background-color: {ACCENT};
}}
QLineEdit:focus {{ border-color: {ACCENT}; }}
QCheckBox::indicator, QRadioButton::indicator {{
    width: 12px; height: 12px; border: 1px solid {QUIET}; border-radius: 3px; background: {BACKGROUND};
    image: none;
}}
QRadioButton::indicator {{ border-radius: 7px; }}
QCheckBox::indicator:checked, QRadioButton::indicator:checked {{ background: #5aa5ff; border-color: {TEXT}; }}
QTableView {{
    background: {BACKGROUND}; border: none; selection-background-color: {ACCENT}; gridline-color: {CONTROL};
}}
QHeaderView::section, QTableCornerButton::section {{
    background: {PANEL}; color: {QUIET}; border: none; padding: 3px 6px;
}}
QCheckBox {{ padding-right: 8px; }}
QSlider {{ min-height: 18px; }}
QSlider::groove {{ height: 4px; background: {LINE}; border-radius: 2px; }}
QSlider::handle {{ width: 14px; margin: -5px 0; background: {TEXT}; border-radius: 7px; }}
QScrollBar {{ background: {BACKGROUND}; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{ background: {LINE}; border-radius: 4px; margin: 2px; min-width: 8px; min-height: 8px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QScrollArea {{ border: none; }}
QProgressBar {{ background: {BACKGROUND}; border: none; border-radius: 3px; text-align: center; }}
QProgressBar::chunk {{ background: {ACCENT}; border-radius: 3px; }}
QToolTip {{ background: {BACKGROUND}; color: {TEXT}; border: 1px solid {LINE}; padding: 4px; }}
"""
