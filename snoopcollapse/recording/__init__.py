"""This package makes captures. It finds Julia and the packages, and has the engines that run the recording."""
