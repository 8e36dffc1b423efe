module testwright

go 1.23
