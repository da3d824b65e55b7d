package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/lory-qa/lory/internal/hub"
	"github.com/lory-qa/lory/internal/load"
)

type modelsCommand struct {
	Pull pullCommand   `cmd:"" help:"Download or update models, and check that they load."`
	List listCommand   `cmd:"" aliases:"ls" help:"List the downloaded models."`
	Rm   removeCommand `cmd:"" help:"Remove models from the cache, which Python shares."`
}

type pullCommand struct {
	Names []string `arg:"" optional:"" name:"name" help:"Hugging Face names (default: that of --model)."`
}

func (c *pullCommand) Run(ctx context.Context, flags *modelFlags) error {
	if len(c.Names) == 0 {
		c.Names = []string{flags.Model}
	}
	for _, name := range c.Names {
		if err := download(ctx, name); err != nil {
			return err
		}
		// Opening checks the weights and packs them, so the first question is quick.
		model, err := flags.openNamed(ctx, name)
		if err != nil {
			return err
		}
		if err := model.Close(); err != nil {
			return err
		}
		notify("%s is ready", name)
	}
	return nil
}

func download(ctx context.Context, name string) error {
	meter := newMeter(inBytes)
	defer meter.close()
	return load.Update(ctx, name, meter.update)
}

type listCommand struct{}

func (listCommand) Run() error {
	models, err := hub.FromEnv().List()
	if err != nil {
		return err
	}
	if len(models) == 0 {
		notify(`no models yet; "lory models pull" downloads the default one`)
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tREVISION\tSIZE")
	for _, model := range models {
		fmt.Fprintf(table, "%s\t%.12s\t%s\n", printable(model.Name), printable(model.Revision), inBytes(model.Size))
	}
	return table.Flush()
}

type removeCommand struct {
	Names []string `arg:"" name:"name" help:"Names as \"lory models list\" shows them."`
}

func (c *removeCommand) Run() error {
	for _, name := range c.Names {
		if err := load.Remove(name); err != nil {
			return err
		}
		notify("removed %s", name)
	}
	return nil
}
