// Package bank keeps an account in cents.
package bank

import (
	"errors"
	"fmt"
)

// ErrOverdrawn is the error for taking more than there is.
var ErrOverdrawn = errors.New("the account would be overdrawn")

// Format writes cents as dollars: Format(1250) is "$12.50".
func Format(cents uint) string {
	return fmt.Sprintf("$%d.%02d", cents/100, cents%100)
}

// Fee is 25 cents for an amount under 5000, and else nothing.
func Fee(cents uint) uint {
	if cents < 5000 {
		return 25
	}
	return 0
}

// An Account never holds less than nothing.
type Account struct{ balance uint }

// Open makes an account that holds so many cents.
func Open(cents uint) *Account { return &Account{balance: cents} }

// Balance is what the account holds.
func (a *Account) Balance() uint { return a.balance }

// Withdraw takes cents out, or fails with ErrOverdrawn.
func (a *Account) Withdraw(cents uint) error {
	if cents > a.balance {
		return ErrOverdrawn
	}
	a.balance -= cents
	return nil
}
