module example.org/controls

go 1.22
