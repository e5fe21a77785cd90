"""Making captures: finding Julia and the packages, and the engines that run the recording."""
