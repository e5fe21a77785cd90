"""The `explore` command's browser for the trees and the plan. It only shows what `analysis` and `render` give it."""
