"""The tables, figures and HTML page that show a study's results.

Two terms recur in this package. A *target* is one table, figure or report that a user can ask for
by name, such as `peng_fig6`. A *cell* is one named experiment that a target scores on a data set,
such as `idt/fv/256`. Its *recipe* holds all its settings. A *study* is the user's configuration.
"""
