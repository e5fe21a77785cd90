using Invoices, Labels

print(Invoices.example())
