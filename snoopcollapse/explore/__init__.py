"""`explore`: the trees and the plan, to browse in a terminal. It only shows what `analysis` and `render` give it."""
