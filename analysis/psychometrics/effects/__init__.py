"""Effects of an experiment's variables, as `afex::aov_ez` and `emmeans` give them. Start at `factorial.effects`."""
